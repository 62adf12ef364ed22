// One die, turned by dragging or with the arrow keys. It is drawn only when something has changed.
import { THREE } from "nicegui-scene";

const vector = (numbers) => new THREE.Vector3(...numbers);
const ARROWS = { ArrowLeft: [-25, 0], ArrowRight: [25, 0], ArrowUp: [0, -25], ArrowDown: [0, 25] };
const ASKEW = new THREE.Quaternion().setFromEuler(new THREE.Euler(-0.3, -0.25, 0)); // so that depth shows

export default {
  template: `
    <div>
      <canvas v-show="able" ref="canvas" tabindex="0" role="img"
        :aria-label="'A model of ' + name + '. The arrow keys turn it.'"
        @pointerdown="press" @pointermove="drag" @pointerup="release" @keydown="key"></canvas>
      <p v-if="!able" class="quiet">This browser has no WebGL 2. The faces below work without it.</p>
    </div>`,
  props: { name: String, model: Object, spots: Array, facing: Object, centre: Array },
  emits: ["pick"],
  data: () => ({ able: true }),

  mounted() {
    const canvas = this.$refs.canvas;
    const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
    if (!(this.able = Boolean(context))) return;
    this.renderer = new THREE.WebGLRenderer({ canvas, context });
    this.camera = new THREE.PerspectiveCamera(25, 1, 1, 10);
    this.scene = new THREE.Scene();
    this.die = new THREE.Group();
    this.shells = new THREE.Group();
    this.marker = new THREE.Group();
    this.scene.add(this.die.add(this.shells, this.marker), new THREE.HemisphereLight(0xffffff, 0xb0b0b0, 2.1));
    const lamp = new THREE.DirectionalLight(0xffffff, 1.3);
    lamp.position.set(-2, 3, 4);
    this.scene.add(lamp);
    this.observer = new ResizeObserver(() => this.draw());
    this.observer.observe(this.$el);
    this.face();
    this.load();
  },
  beforeUnmount() {
    this.observer?.disconnect();
    this.renderer?.dispose();
  },
  watch: {
    model(now, before) {
      if (now?.url !== before?.url) this.load();
    },
    facing(now, before) {
      if (String([now.normal, now.up]) !== String([before?.normal, before?.up])) this.face();
    },
    centre(now, before) {
      if (String(now) !== String(before)) this.mark();
    },
  },

  methods: {
    async load() {
      if (!this.renderer) return;
      const model = this.model;
      const data = model && (await (await fetch(model.url)).arrayBuffer());
      if (model?.url !== this.model?.url || data?.byteLength === 0) return; // a newer one is on its way
      this.empty(this.shells);
      let at = 0;
      const take = (kind, count, size) => {
        const numbers = new kind(data, at, count);
        at += numbers.byteLength;
        return new THREE.BufferAttribute(numbers, size);
      };
      for (const [color, vertices, corners] of model?.shells ?? []) {
        const geometry = new THREE.BufferGeometry();
        geometry.setAttribute("position", take(Float32Array, 3 * vertices, 3));
        geometry.setAttribute("normal", take(Float32Array, 3 * vertices, 3));
        geometry.setIndex(take(Uint32Array, corners, 1));
        this.shells.add(new THREE.Mesh(geometry, new THREE.MeshPhongMaterial({ color, shininess: 40 })));
      }
      if (model) this.die.scale.setScalar(1 / model.reach);
      this.mark();
    },
    empty(group) {
      for (const mesh of group.children) mesh.geometry.dispose();
      group.clear();
    },
    // Grey needles cross at the die's centre, and a pink ball lies at its centre of mass.
    mark() {
      if (!this.renderer) return;
      this.empty(this.marker);
      const clear = Boolean(this.centre && this.model);
      for (const { material } of this.shells.children) {
        Object.assign(material, { transparent: clear, opacity: clear ? 0.3 : 1, depthWrite: !clear });
        Object.assign(material, { side: clear ? THREE.DoubleSide : THREE.FrontSide, needsUpdate: true });
      }
      if (clear) {
        const size = this.model.reach;
        const add = (geometry, color) => {
          const material = new THREE.MeshBasicMaterial({ color, transparent: true, depthTest: false });
          this.marker.add(Object.assign(new THREE.Mesh(geometry, material), { renderOrder: 1 }));
        };
        for (const axis of [0, 1, 2]) {
          add(new THREE.BoxGeometry(...[0, 1, 2].map((n) => size * (n === axis ? 0.7 : 0.012))), 0x6b7280);
        }
        add(new THREE.SphereGeometry(0.055 * size).translate(...this.centre), 0xe0307a);
      }
      this.draw();
    },
    face() {
      if (!this.renderer || !this.facing) return;
      const [up, normal] = [vector(this.facing.up), vector(this.facing.normal)];
      const frame = new THREE.Matrix4().makeBasis(up.clone().cross(normal), up, normal);
      this.die.quaternion.setFromRotationMatrix(frame.transpose()).premultiply(ASKEW);
      this.draw();
    },
    draw() {
      this.frame ||= requestAnimationFrame(() => {
        this.frame = 0;
        const { clientWidth: width, clientHeight: height } = this.$el;
        if (!width || !height) return;
        this.renderer.setPixelRatio(devicePixelRatio);
        this.renderer.setSize(width, height, false);
        this.camera.aspect = width / height;
        this.camera.position.z = 5.2 / Math.min(1, Math.max(this.camera.aspect, 0.6));
        this.camera.updateProjectionMatrix();
        this.renderer.render(this.scene, this.camera);
      });
    },
    turn(right, down) {
      const turn = new THREE.Quaternion().setFromEuler(new THREE.Euler(down / 120, right / 120, 0));
      this.die.quaternion.premultiply(turn);
      this.draw();
    },
    key(event) {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.turn(...ARROWS[event.key]);
    },
    press(event) {
      this.held = { x: event.clientX, y: event.clientY, moved: 0 };
      event.target.setPointerCapture(event.pointerId);
    },
    drag({ clientX: x, clientY: y }) {
      if (!this.held) return;
      const [right, down] = [x - this.held.x, y - this.held.y];
      this.held = { x, y, moved: this.held.moved + Math.hypot(right, down) };
      this.turn(right, down);
    },
    release({ offsetX, offsetY, target }) {
      const clicked = this.held?.moved < 4;
      this.held = null;
      if (!clicked) return;
      const ray = new THREE.Raycaster();
      const seen = { x: (2 * offsetX) / target.clientWidth - 1, y: 1 - (2 * offsetY) / target.clientHeight };
      ray.setFromCamera(seen, this.camera);
      const [hit] = ray.intersectObject(this.shells);
      if (!hit) return;
      // The plane that the point lies nearest to; of a d4's three labels in it, the nearest.
      const point = this.die.worldToLocal(hit.point);
      const gap = ([, normal, centre]) => {
        const away = vector(centre).sub(point);
        return 100 * away.dot(vector(normal)) + away.length();
      };
      this.$emit("pick", this.spots.reduce((best, spot) => (gap(spot) < gap(best) ? spot : best))[0]);
    },
  },
};
