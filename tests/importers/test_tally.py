import contextlib
import json
import string
from collections import Counter
from itertools import product, zip_longest
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicecad import judge_rolls
from dicecad.errors import InputError
from dicecad.importers import table
from dicecad.importers.cells import MAX_COUNT
from dicecad.importers.tally.model import MAX_GROUPS, MAX_LABELS, Hints
from dicecad.importers.tally.sources import read_tally

WOLF = dict(zip("123456", (3246, 3449, 2897, 2841, 3635, 3932), strict=True))  # Rudolf Wolf's white die
THROWS = "3516224665413361245566132"


def parse_tally(text, labels=(), form=None, **hints):
    return read_tally(text.encode(errors="replace"), Hints(tuple(labels), form=form, **hints))


def rows(pattern, counts=WOLF):
    return "".join(pattern.format(face, count) + "\n" for face, count in counts.items())


@pytest.mark.parametrize(
    "text",
    [
        *(rows(f"{{}}{mark}{{}}") for mark in (",", ";", "\t", " ", ": ", ":", " = ", ", ")),
        "face,count\n" + rows("{},{}"),
        "Count,Face\n" + rows("{1},{0}"),
        "Wolf's white die, 1882\n\nFACE;COUNT\n;\n" + rows("{};{}") + "Total;20000\n;\n",
        "Wolf 1882\nAugenzahl;Anzahl\n" + rows("{};{}"),
        "sep=;\nface;count\n" + rows("{};{}") + ";20000\n",
        "face,count,share\n" + rows("{},{},16%"),
        ",face,count,\n" + rows(",{},{},"),
        "id,face,count\n" + rows("{0}0,{0},{1}"),
        "face,count\n" + rows('"{}","{:,}"'),
        rows("{};{:,}").replace(",", "."),
        rows("{};{:,}").replace(",", "\u202f"),
        rows("{}: {:,}"),
        rows("{:.1f},{:.2f}", {int(face): count for face, count in WOLF.items()}),
        "| face | count |\n|---|---|\n" + rows("| {} | {} |"),
        "# my die\n" + rows("{} {}").replace("\n", "\r"),
        "1,2,3,4,5,6\n3246,3449,2897,2841,3635,3932",
        "face,1,2,3,4,5,6,total\ncount,3246,3449,2897,2841,3635,3932,20000",
        "1: 3246, 2: 3449, 3: 2897, 4: 2841, 5: 3635, 6: 3932",
        "3246, 3449, 2897, 2841, 3635, 3932",
        "face,count\n-,throws\n" + rows("{},{}"),
        "count\n" + rows("{1}"),
        *(rows(f"{{}}{mark}{{}}") for mark in ("-", " - ", " – ", " -> ", ") ", ". ", "s: ")),
        "1-3246, 2-3449, 3-2897, 4-2841, 5-3635, 6-3932",
        rows("Face {}: {}"),
        "face,count\n" + rows("{}E+00,{:.3E}"),
        rows("{};{:.3E}").replace(".", ","),
        "| **face** | **count** |\n| :-- | :-: |\n" + rows("| `{}` | **{}** |"),
        "face,count\n" + rows("{},{}") + "Total rolls,20000\nMean,3.6\nthrown by hand\n",
        "Silmäluku;Lukumäärä\n" + rows("{};{}") + "Yhteensä;20000\n",
        "面,回\n" + rows("{},{}") + "計,20000\n",
        "Face,Observed,Expected,Difference\n" + rows("{},{},3333,12"),
        "face,tally marks,count\n" + rows("{},||||,{}"),
        "3246 3449 2897 2841 3635 3932 20000",
        "Dice results\n" + rows("{} {}"),
        "Die value  Count\n" + rows("{}  {}"),
        "My d6\nCreated: 7/10/2019\nChi-squared: 748.5\nData:\n" + rows("{}: {}"),
        "Date,2024-05-01\nThrows,20000\n\nface,count\n" + rows("{},{}"),
        "Pisteet,1,2,3,4,5,6\nKerrat,3246,3449,2897,2841,3635,3932",
        "die,face,count\n" + rows("white,{},{}"),
        rows("{1:7} {0}"),
        rows("{}: {} times"),
        rows("{}: {} (16.2%)"),
        json.dumps(WOLF),
        json.dumps(WOLF, indent=2),
        "No,Name,1,2,3,4,5,6\n1,Rudolf,3246,3449,2897,2841,3635,3932",
        "Name" + "".join(f",How many {n}s?" for n in WOLF) + "\nRudolf,3246,3449,2897,2841,3635,3932",
    ],
)
def test_a_tally_reads_alike_however_it_is_laid_out(text):
    assert parse_tally(text).counts == WOLF


@pytest.mark.parametrize(
    "text",
    [
        *(mark.join(THROWS) for mark in (" ", ",", ", ", ";", "\n", "\r\n\r\n", "\t")),
        "Throws of my d6\nresult\n" + "\n".join(THROWS),
        "My 2 red dice\n" + " ".join(THROWS),
        "\n".join(" ".join(THROWS[start : start + 5]) for start in range(0, 25, 5)),
        " ".join(THROWS[:12]) + ",\n" + ", ".join(THROWS[12:]),
        "throw,face\n" + rows("{},{}", dict(enumerate(THROWS, 1))),
        "Roll #,Result\n" + rows("{},{}", dict(enumerate(THROWS, 1))),
        "#,face\n" + rows("{},{}", dict(enumerate(THROWS, 1))),
        "Aika;Heitto\n" + rows("12:{:02};{}", dict(enumerate(THROWS))),
        "trial,roll,note\n" + rows("{},{},", dict(enumerate(THROWS, 1))) + "Total,91\n",
        "\n".join(f"{float(throw):.18e}" for throw in THROWS),
        "time,face\n" + rows("12:{:02},{}", dict(enumerate(THROWS))),
        rows("Roll {}: {}", dict(enumerate(THROWS, 1))),
        str(list(map(int, THROWS))),
    ],
)
def test_a_list_reads_alike_however_it_is_laid_out(text):
    assert parse_tally(text).counts == Counter(THROWS)


def test_a_d6s_throws_that_run_together_are_not_taken_for_counts():
    text = " ".join((2 * THROWS)[start : start + 5] for start in range(0, 50, 5))
    assert parse_tally(text).counts == Counter(2 * THROWS)
    assert parse_tally(text, form="tally").counts["1"] == 35162


def test_a_symbol_in_place_of_the_one_is_a_face_but_a_tables_number_is_not():
    counts = "\nAnn,9,11,8,12\nBo,7,13,10,9"
    assert parse_tally("pupil,skull,2,3,4" + counts).counts == {"skull": 16, "2": 24, "3": 18, "4": 21}
    assert parse_tally("pupil,table,1,2,3" + counts).counts == {"1": 24, "2": 18, "3": 21}


def test_a_log_that_was_never_filled_in_is_refused():
    with pytest.raises(InputError, match="does not say what they showed"):
        parse_tally("Roll,Result\n" + rows("{},", dict(enumerate(THROWS, 1))))


def test_a_programs_records_or_columns_are_read_as_a_table():
    assert read_tally([{"face": face, "count": count} for face, count in WOLF.items()]).counts == WOLF
    assert read_tally({"face": list(WOLF), "count": list(WOLF.values())}).counts == WOLF


def test_a_pandas_index_is_read_only_where_it_says_something():
    pd = pytest.importorskip("pandas")
    log = pd.DataFrame({"x": list(map(int, THROWS))})
    for source in (log, log.x, log.x.value_counts(), log.groupby("x").size(), pd.DataFrame(log.to_numpy())):
        assert read_tally(source).counts == Counter(THROWS)
    assert read_tally(log[::2]).counts == Counter(THROWS[::2])
    assert read_tally(pd.Series([3, 5, 2, 4], index=range(1, 5))).counts == {"1": 3, "2": 5, "3": 2, "4": 4}
    assert read_tally(pd.Series([1, None, 2, 2], dtype="Int64")).counts == {"1": 1, "2": 2}


def test_labels_that_read_alike_are_one_face():
    assert parse_tally("6 6. 06 1 +1 1.0 1").counts == {"6": 3, "1": 4}
    assert parse_tally("Heads\ntails\nHEADS\n").counts == {"heads": 2, "tails": 1}
    assert parse_tally("☀,4\nstorm cloud,7").counts == {"☀": 4, "storm cloud": 7}
    assert parse_tally("1\n2\nskull\n2\n1\n2\n2").counts == {"1": 2, "2": 4, "skull": 1}
    assert parse_tally("face,count\n1,9\n2,8\n2,12").counts == {"1": 9, "2": 20}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_encoding_does_not_matter(tmp_path, encoding):
    (tmp_path / "t.csv").write_text("Würfel;Häufigkeit\n" + rows("{};{}"), encoding=encoding)
    assert read_tally(tmp_path / "t.csv").counts == WOLF


def test_what_could_be_a_list_or_a_tally_is_not_guessed():
    log = rows("{},{}", dict(enumerate(THROWS, 1)))
    for text in ("12 9 11 8 10 10", log):
        with pytest.raises(InputError, match="--as list"):
            parse_tally(text)
    assert parse_tally(log, form="list").counts == Counter(THROWS)
    assert parse_tally("12 9 11 8 10 10", form="list").counts["10"] == 2
    assert parse_tally("12 9 11 8 10 10", labels="123456").counts["1"] == 12


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"face,count\n1,5\n2,-3\n", r't.csv:3: "-3" is not a count'),
        (b"face,count\n1,5\n2,2.5\n", "not a count"),
        (b"face,count\n1,3,246\n2,3,449\n", "more cells than the header"),
        (b"side,p,low\n1,0.51,0.4\n2,0.49,0.4\n", "not a count"),
        (b"\x89PNG\r\n\x1a\n\x00\x00", "neither text nor a workbook"),
        (b"face,count\n1,5\n2,7\nBlue die\nface,count\n1,4\n2,9\n", "t.csv:5: a second table"),
        (b"face,count\n1,0\n2,0\n", "no throws"),
        (b"face,count\n", "no throws"),
        (b"", "no throws"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
    ],
)
def test_a_tally_that_cannot_be_read_names_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_tally(tmp_path / "t.csv")


def test_each_limit_admits_its_own_value_and_refuses_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 5000)
    path = tmp_path / "t.csv"
    for make, limit in (
        (lambda size: f"1,{size}\n2,5", MAX_COUNT),
        (lambda size: "face,count\n" + rows("{},{}", dict.fromkeys(range(size), 1)), MAX_LABELS),
        (lambda size: "pupil,result\n" + rows("{},1", dict.fromkeys(range(size))), MAX_GROUPS),
        (lambda size: "1 " * size, table.MAX_CELLS),
        (lambda size: "1 2 1\n#".ljust(size, "x"), table.MAX_BYTES),
    ):
        path.write_bytes(make(limit).encode())
        hints = Hints(by=["pupil"] * (limit == MAX_GROUPS))
        assert read_tally(path, hints).counts["1"]
        path.write_bytes(make(limit + 1).encode())
        with pytest.raises(InputError, match=r"limit|from 0 to"):
            read_tally(path, hints)


CLASS = {"Ann": (9, 11, 8, 10, 13, 9), "Bo Li": (7, 8, 12, 11, 9, 13), "Cy": (10, 9, 10, 12, 8, 12)}
EACH = {name: dict(zip("123456", counts, strict=True)) for name, counts in CLASS.items()}
THROWN = {name: list(Counter(counts).elements()) for name, counts in EACH.items()}
for _throws in THROWN.values():
    Random(len(_throws)).shuffle(_throws)
DOWN = [[face, *(counts[face] for counts in EACH.values())] for face in "123456"]
ACROSS = [[name, *counts] for name, counts in CLASS.items()]
LONG = [[name, face, count] for name, counts in EACH.items() for face, count in counts.items()]
LOG = [[name, throw] for name, throws in THROWN.items() for throw in throws]


def csv(*table, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in table)


@pytest.mark.parametrize(
    "text",
    [
        csv(["face", *CLASS], *DOWN),
        csv(["", *CLASS], *DOWN),
        csv(
            ["Class 7b"],
            ["Silmät", *CLASS, "Kaikki"],
            *([*row, sum(row[1:])] for row in DOWN),
            ["Yht.", 60, 60, 61, 181],
        ),
        csv(["pupil", *"123456"], *ACROSS),
        csv(
            ["", *"123456", "Total"],
            *([*row, sum(row[1:])] for row in ACROSS),
            ["Total", 26, 28, 30, 33, 30, 34, 181],
        ),
        csv(["Our throws"], ["Oppilas", *"123456"], *ACROSS, ["Di"], mark=";"),
        csv(["Name", *(f"Face {face}" for face in "123456")], *ACROSS),
        csv(["pupil", "face", "count"], *LONG),
        csv(["pupil", "face", "count"], *([name * (face == "1"), face, count] for name, face, count in LONG)),
        csv(["pupil", "result"], *LOG),
        csv(["Oppilas", "Heitto"], *LOG),
        csv(*LOG),
        csv(list(CLASS), *zip_longest(*THROWN.values(), fillvalue="")),
        csv(["trial", *CLASS], *zip_longest(range(1, 62), *THROWN.values(), fillvalue="")),
        csv(["Name", *(f"Roll {n}" for n in range(1, 62))], *([name, *own] for name, own in THROWN.items())),
        "".join(f"{name}: {' '.join(throws)}\n" for name, throws in THROWN.items()),
    ],
)
def test_a_class_is_read_pupil_by_pupil_however_its_sheet_is_laid_out(text):
    assert parse_tally(text).groups == EACH


def test_numbered_pupils_are_told_from_numbered_faces_by_the_corner():
    numbered = dict(zip("123", EACH.values(), strict=True))
    across = [[number, *row[1:]] for number, row in enumerate(ACROSS, 1)]
    assert parse_tally(csv(["pupil", *"123456"], *across)).groups == numbered
    assert parse_tally(csv(["face", *"123"], *DOWN)).groups == numbered
    with pytest.raises(InputError, match="along the top, or those down the side"):
        parse_tally(csv(["", *"123456"], *across))
    assert parse_tally(csv(["", *"123456"], *across), labels="123456").groups == numbered


def test_a_table_of_words_both_ways_is_refused_with_the_options_that_settle_it():
    text = csv(["Kuka", "heads", "tails"], ["Ann", 22, 18], ["Bo", 19, 25])
    with pytest.raises(InputError, match='`--as tally` for the first, or `--by "Kuka"`'):
        parse_tally(text)
    assert parse_tally(text, by=["Kuka"]).counts == {"heads": 41, "tails": 43}
    assert parse_tally(text, form="tally").counts == {"ann": 40, "bo": 44}
    assert parse_tally(text, labels=["heads", "tails"]).counts == {"heads": 41, "tails": 43}


def test_two_dice_beside_their_sum_are_not_pooled():
    pairs = list(product(range(1, 7), repeat=2))
    Random(0).shuffle(pairs)
    for header in (["die1", "die2", "sum"], ["eka", "toka", "yht"], []):
        text = csv(header, *([a, b, a + b] for a, b in pairs))
        with pytest.raises(InputError, match="--column"):
            parse_tally(text)
        assert parse_tally(text, columns=["1", "2"]).counts == dict.fromkeys("123456", 12)
        assert parse_tally(text, columns=["3"]).counts["7"] == 6


def test_a_small_count_for_each_face_of_a_d20_is_not_taken_for_throws():
    text = "5 4 6 5 3 7 5 5 4 6 5 5 2 8 5 4 6 5 5 5"
    assert sum(parse_tally(text, labels=map(str, range(1, 21))).counts.values()) == 100
    with pytest.raises(InputError, match="20 throws, or the counts of 20 faces in 100 throws"):
        parse_tally(text)


def test_a_word_that_may_be_a_face_or_the_total_is_not_guessed():
    text = "miss,10\nshield,20\nsword,30"
    with pytest.raises(InputError, match="--sides 3"):
        parse_tally(text)
    assert [len(parse_tally(text, labels=labels).counts) for labels in ("12", "123")] == [2, 3]
    assert "not the sum" in parse_tally("1,20\n2,31\nTotal,50").notes[0]


def test_a_workbook_is_read_by_sheet(workbook):
    path = workbook(Notes=[["Thrown on Monday"]], Empty=[], Throws=[["face", *CLASS], *DOWN])
    with pytest.raises(InputError, match=r"--sheet with one of: Notes, Throws\."):
        read_tally(path)
    assert read_tally(path, sheet="throws").groups == EACH


def _written(random, counts):
    """The counts in one of the forms, with a title, headings and a total in one of three languages."""
    throws = list(Counter(counts).elements())
    random.shuffle(throws)
    face, count, total, number, pupil = random.choice(
        [
            ["face", "count", "Total", "trial", "pupil"],
            ["Augen", "Anzahl", "Summe", "Nr", "Name"],
            list("甲乙丙丁戊"),
        ]
    )
    pairs = (
        [[face, count]] * random.randint(0, 1)
        + [*counts.items()]
        + [[total, len(throws)]] * random.randint(0, 1)
    )
    forms = [
        pairs,
        zip(*pairs, strict=True),
        [counts.values()],
        [throws],
        [[face]] * random.randint(0, 1) + [[throw] for throw in throws],
        [throws[start : start + 10] for start in range(0, len(throws), 10)],
        [[number, face]] * random.randint(0, 1) + list(enumerate(throws, 1)),
        [[pupil, face], *([random.choice(["Ann", "Bo"]), throw] for throw in throws)],
        [[face, "Ann", "Bo"], *([label, n // 3, n - n // 3] for label, n in counts.items())],
        [
            [pupil, *counts],
            ["Ann", *(n // 3 for n in counts.values())],
            ["Bo", *(n - n // 3 for n in counts.values())],
        ],
    ]
    title = random.choice(["", "Dice experiment\n", "My dice, on Monday\n\n"])
    text = title + csv(*random.choice(forms), mark=random.choice([",", ";", "\t", " ", ", ", " | "]))
    return text.replace("\n", random.choice(["\n", "\r\n"]))


def test_known_counts_in_any_form_come_back_or_are_refused():
    random, refused = Random(12), 0
    for _ in range(800):
        labels = [str(face + 1) for face in range(random.choice([4, 6, 6, 8, 10, 12, 20]))]
        throws = Counter(random.choices(labels, k=len(labels) * random.choice([4, 5, 10, 30])))
        text = _written(random, {label: throws[label] for label in labels})
        try:
            tally = parse_tally(text, labels * random.randint(0, 1))
            assert +Counter(tally.counts) == throws, text
        except InputError:
            refused += 1
    assert refused < 100


_PIECES = ["face", "count", "total", "n", "1", "2", "3", "1,000", "0.5", "-1", "9" * 40, "٣", "x", '"', "#"]
_PIECES += [",", ",", ";", " ", "\t", ":", "=", "|", "\n", "\n", "\n", "\r", "---"]


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(_PIECES) | st.text(string.printable + "\x00\ufeff²٣é面–⚀", max_size=3), max_size=30
    ).map("".join),
    st.sampled_from([(), ("1", "2"), ("1", "2", "3")]),
    st.sampled_from([None, "list", "tally"]),
)
def test_any_text_gives_some_throws_or_a_message(text, labels, form):
    with contextlib.suppress(InputError):
        counts = parse_tally(text, labels, form).counts
        assert min(counts.values()) >= 0 < sum(counts.values())


@pytest.mark.parametrize(
    "text",
    [
        "all,3\nshare,5\nstorm cloud,4",
        "name,rolls\nall,3\nshare,5\nstorm cloud,4\nTotal,12",
        "face,all,share,storm cloud\ncount,3,5,4",
        "result\n" + "storm cloud\n" * 4 + "all\n" * 3 + "share\n" * 5,
    ],
)
def test_faces_may_be_any_words(text):
    assert parse_tally(text).counts == {"all": 3, "share": 5, "storm cloud": 4}


def test_counts_with_exponents_are_read_with_a_warning_if_their_format_rounds():
    exact = parse_tally("face,count\n1,9E+00\n2,1.2E+01\n3,2E+01\n4,1e+05")
    assert (exact.counts, exact.notes) == ({"1": 9, "2": 12, "3": 20, "4": 100_000}, ())
    assert "rounded" in parse_tally("face,count\n" + rows("{},{:.2E}")).notes[0]
    with pytest.raises(InputError, match="is not a count"):
        parse_tally("face,count\n1,9E+00\n2,1.25E+01")


def test_names_in_an_old_encoding_are_never_merged_in_silence():
    text = "pupil,result\n{0},1\n{1},2\n{0},3\n{1},3"
    assert "merged" in read_tally(text.format("Иван", "Олег").encode("cp1251")).notes[0]
    with pytest.raises(InputError, match="cannot be told apart"):
        read_tally("face,count\nмеч,5\nщит,7\n1,4".encode("cp1251"))


def test_a_few_numbered_rolls_are_not_taken_for_counts():
    text = "Roll 1: 3\nRoll 2: 4\nRoll 3: 4"
    with pytest.raises(InputError, match="could be numbered throws"):
        parse_tally(text)
    assert parse_tally(text, form="list").counts == {"3": 1, "4": 2}


@pytest.mark.parametrize(
    "text",
    [
        "face3count\n1,20\n2²31\n3,²31\n3,²31\n3,25\ntotal&a76\n",
        "Class 4b\n\npupil;;;1;2;3;4\nAda;5;7\n4;4\nBo&a6;d65\n",
    ],
)
def test_a_garbled_table_gets_a_clear_error(text, tmp_path):
    (tmp_path / "tally.csv").write_text(text, "utf-8")
    with pytest.raises(InputError):
        judge_rolls(tmp_path / "tally.csv")
