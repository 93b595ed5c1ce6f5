// Draw a layout's areas with a finger, a mouse or the keyboard. Edges are in percent of the paper.

const KINDS = ["areas", "numbers"];
const LEAST = 2;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const form = document.getElementById("drawing");
const [paper, add, remove] = ["paper", "add", "remove"].map((id) => document.getElementById(id));
let boxes = [];
let chosen;

const within = (value, least, most) => Math.min(Math.max(value, least), most);

function create(kind, holder, edges) {
  const element = Object.assign(document.createElement("button"), { type: "button", className: `box ${kind}` });
  element.append(document.createElement("b"), document.createElement("i"));
  element.setAttribute("aria-describedby", "keys");
  const box = { kind, holder, edges, element };
  element.addEventListener("focus", () => choose(box));
  element.addEventListener("keydown", (event) => steer(box, event));
  paper.append(element);
  boxes.push(box);
  return box;
}

// A holder has one number, so a new box for it takes the place of the last.
function keep(box) {
  const isReplaced = (other) => other !== box && [box, other].every(({ kind, holder }) => kind === "numbers" && holder === box.holder);
  boxes.filter(isReplaced).forEach(discard);
  choose(box);
  box.element.focus({ preventScroll: true });
}

function discard(box) {
  boxes = boxes.filter((other) => other !== box);
  box.element.remove();
  choose(box === chosen ? undefined : chosen);
}

function choose(box) {
  chosen = box;
  remove.disabled = !box;
  draw();
}

function draw() {
  const isJoint = boxes.some(({ holder }) => holder > 1);
  for (const kind of KINDS) {
    const own = boxes.filter((box) => box.kind === kind);
    form.elements[kind].value = own.map(({ holder, edges }) => `${holder}:${edges.map((edge) => edge.toFixed(1))}`).join(";");
    own.forEach((box, position) => {
      const [left, top, right, bottom] = box.edges;
      const name = form.dataset[kind] + (kind === "areas" ? ` ${position + 1}` : "");
      Object.assign(box.element.style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
      box.element.firstChild.textContent = isJoint ? `${name}, ${form.dataset.holder} ${box.holder}` : name;
      box.element.classList.toggle("chosen", box === chosen);
    });
  }
}

function moved([left, top, right, bottom], across, down) {
  const [x, y] = [within(across, -left, 100 - right), within(down, -top, 100 - bottom)];
  return [left + x, top + y, right + x, bottom + y];
}

function resized([left, top, right, bottom], across, down) {
  return [left, top, within(right + across, left + LEAST, 100), within(bottom + down, top + LEAST, 100)];
}

// A finger cannot make two boxes just meet, so one that overlaps another a little stops at its edge.
function trim(box) {
  for (const { edges } of boxes.filter((other) => other !== box && other.kind === "areas" && box.kind === "areas")) {
    const depths = [0, 1, 2, 3].map((side) => (edges[(side + 2) % 4] - box.edges[side]) * (side < 2 ? 1 : -1));
    const side = depths.indexOf(Math.min(...depths));
    const size = box.edges[(side % 2) + 2] - box.edges[side % 2];
    if (depths[side] > 0 && depths[side] < size / 2) box.edges[side] = edges[(side + 2) % 4];
  }
}

function steer(box, event) {
  if (event.key === "Delete" || event.key === "Backspace") return remove.click();
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  box.edges = (event.shiftKey ? resized : moved)(box.edges, ...ARROWS[event.key]);
  draw();
}

function place(event) {
  const { left, top, width, height } = paper.getBoundingClientRect();
  return [within((100 * (event.clientX - left)) / width, 0, 100), within((100 * (event.clientY - top)) / height, 0, 100)];
}

const fresh = (edges) => create(form.elements.tool.value, Number(form.elements.holder.value), edges);

paper.addEventListener("pointerdown", (down) => {
  if (!down.isPrimary || down.button) return;
  down.preventDefault();
  const [x, y] = place(down);
  const held = boxes.find(({ element }) => element.contains(down.target));
  const box = held ?? fresh([x, y, x, y]);
  const before = box.edges;
  const dragging = new AbortController();
  const follow = (kind, listener) => paper.addEventListener(kind, listener, { signal: dragging.signal });
  paper.setPointerCapture(down.pointerId);
  choose(box);
  follow("pointermove", (event) => {
    if (!event.isPrimary) return;
    const [u, v] = place(event);
    const change = down.target.matches("i") ? resized : moved;
    box.edges = held ? change(before, u - x, v - y) : [Math.min(x, u), Math.min(y, v), Math.max(x, u), Math.max(y, v)];
    draw();
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    follow(ending, () => {
      dragging.abort();
      trim(box);
      const [left, top, right, bottom] = box.edges;
      if (held || Math.min(right - left, bottom - top) >= LEAST) keep(box);
      else discard(box);
    });
  }
});

add.addEventListener("click", () => keep(fresh([35, 40, 65, 60])));
remove.addEventListener("click", () => {
  discard(chosen);
  add.focus();
});

for (const kind of KINDS) {
  for (const text of form.elements[kind].value.split(";").filter(Boolean)) {
    const [edges, holder = 1] = text.split(":").reverse();
    create(kind, Number(holder), edges.split(",").map(Number));
  }
}
draw();
