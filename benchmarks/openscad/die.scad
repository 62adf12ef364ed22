// Tutorial die II, with the fewest segments that keep within 0.005 mm of the true surface.
size = 16;
radius = size / 10;

corners = [[-1, -1], [1, 1], [-1, 1], [1, -1]];
six = concat(corners, [[0, -1], [0, 1]]);
middle = [[0, 0]];

module bar()
    linear_extrude(2 * size, center = true) offset(radius, $fn = 40) square(size - 2 * radius, center = true);

module pip(at) translate(at * size / 4) sphere(radius, $fn = 56);

translate([0, 0, size / 2]) difference() {
    intersection() {
        bar();
        rotate([90, 0, 0]) bar();
        rotate([0, 90, 0]) bar();
    }
    for (p = six) pip([2, p.x, p.y]);
    for (p = concat(corners, middle)) pip([-2, p.x, p.y]);
    for (p = corners) pip([p.x, 2, p.y]);
    for (p = concat(six, middle)) pip([p.x, -2, p.y]);
    for (p = [[-1, -1], [1, 1]]) pip([p.x, p.y, 2]);
    for (p = concat(six, [[-1, 0], [1, 0]], middle)) pip([p.x, p.y, -2]);
}
