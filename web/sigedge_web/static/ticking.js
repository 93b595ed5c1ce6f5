// A grid of signatures: whichever decision is sent carries the ticked ones.

const boxes = [...document.querySelectorAll(".doubts [type=checkbox]")];
const ticked = () => boxes.filter((box) => box.checked);

function count() {
  document.getElementById("ticked").textContent = ticked().length;
}

function tickAll() {
  const isAnyLeft = ticked().length < boxes.length;
  for (const box of boxes) box.checked = isAnyLeft;
  count();
}

if (boxes.length) {
  for (const form of document.querySelectorAll(".ruling form")) {
    form.addEventListener("formdata", ({ formData }) => ticked().forEach((box) => formData.append(box.name, box.value)));
  }
  document.getElementById("tick-all").addEventListener("click", tickAll);
  addEventListener("change", count);
  addEventListener("pageshow", count);
}
