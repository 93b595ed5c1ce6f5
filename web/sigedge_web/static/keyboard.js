// A keyboard in the page, since cage cannot show one beside it. It stays away where a real one is in use.

const DIGITS = "1234567890";
const ALPHABETS = [
  { name: "abc", rows: [DIGITS, "qwertyuiop", "asdfghjkl-", "zxcvbnm'"] },
  { name: "àéñ", rows: ["àáâãäåæąăçćč", "ďđèéêëęěğìíî", "ïıłñńňòóôõöøő", "řśšşßťùúûüýžż"] },
  { name: "абв", rows: ["ёіїєґўјљњћђџ", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"] },
  { name: "ابپ", rows: ["آأإءئؤةىيكژ", "ضصثقفغعهخحجچ", "شسیبلاتنمکگ", "ظطزرذدپو"] },
  { name: "कखग", rows: ["अआइईउऊऋएऐओऔ़ँ", "ािीुूृेैोौंः्", "कखगघचछजझञटठडढणतथ", "दधनपफबभमयरलवशषसह"] },
];
const SYMBOLS = [DIGITS, "!@#$%^&*()", "_=+[]{}\\|~`", ":;\"<>/?"];
const TYPED = ["text", "password", "search", "number", "email", "tel", "url"];

const keyboard = Object.assign(document.createElement("div"), { className: "keyboard", hidden: true, dir: "ltr" });
let alphabet = 0;
let isShifted = false;
let showsSymbols = false;
let lettersFor; // the amount's field in which they asked for letters

function takesTyping(element) {
  const isText = element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED.includes(element.type));
  return isText && !element.readOnly && element.inputMode !== "none" && element.checkVisibility();
}

function key(label, press, name) {
  const button = Object.assign(document.createElement("button"), { type: "button", tabIndex: -1, textContent: label });
  if (name) Object.assign(button, { className: name, ariaLabel: name });
  button.addEventListener("click", () => {
    press();
    draw();
  });
  return button;
}

function letter(character) {
  const capital = character.toUpperCase();
  const shown = isShifted && capital.length === 1 ? capital : character;
  return key(shown, () => type(shown));
}

// Unlike setting the value, this respects the caret and maxlength, and tells the page's own scripts.
function type(text) {
  document.execCommand("insertText", false, text);
  isShifted = false;
}

function enter() {
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement) return type("\n");
  const fields = [...(field.form?.elements ?? [])];
  const next = fields.slice(fields.indexOf(field) + 1).find((other) => other.checkVisibility() && other.matches("input, select, textarea"));
  next?.focus();
  show(takesTyping(next));
  if (!next) fields.find((other) => other.type === "submit")?.click(); // as Enter does, so not a disabled one
}

function numberPad() {
  const rows = ["123", "456", "789", ",0."].map((row) => [...row].map(letter));
  rows[0].push(key("⌫", () => document.execCommand("delete"), "backspace"));
  rows[1].push(key(ALPHABETS[alphabet].name, () => (lettersFor = document.activeElement), "letters"));
  rows[2].push(key("▾", () => show(false), "hide"));
  rows[3].push(key("↵", enter, "enter"));
  return rows;
}

function letters() {
  const rows = (showsSymbols ? SYMBOLS : ALPHABETS[alphabet].rows).map((row) => [...row].map(letter));
  const following = (alphabet + 1) % ALPHABETS.length;
  rows[3].unshift(key(isShifted ? "⬆" : "⇧", () => (isShifted = !isShifted), "shift"));
  rows[3].push(key("⌫", () => document.execCommand("delete"), "backspace"));
  rows.push([
    key(showsSymbols ? ALPHABETS[alphabet].name : "?#@", () => (showsSymbols = !showsSymbols), "symbols"),
    key(ALPHABETS[following].name, () => ([alphabet, showsSymbols] = [following, false]), "alphabet"),
    letter(","),
    key("", () => type(" "), "space"),
    letter("."),
    key("▾", () => show(false), "hide"),
    key("↵", enter, "enter"),
  ]);
  return rows;
}

function draw() {
  const isPad = document.activeElement?.inputMode === "decimal" && document.activeElement !== lettersFor;
  const rows = isPad ? numberPad() : letters();
  keyboard.classList.toggle("pad", isPad);
  keyboard.replaceChildren(
    ...rows.map((keys) => {
      const row = document.createElement("div");
      row.append(...keys);
      return row;
    }),
  );
}

function show(isShown) {
  if (isShown) draw();
  keyboard.hidden = !isShown;
  document.documentElement.classList.toggle("typing", isShown);
  const search = isShown && document.activeElement.closest("[role=search]");
  document.documentElement.classList.toggle("searching", Boolean(search));
  if (search) search.scrollIntoView({ block: "start" });
  else if (isShown) document.activeElement.scrollIntoView({ block: "center" });
}

// A tap elsewhere closes it only once that tap is over, or the page would move from under the finger.
function followClick(event) {
  if (event.composedPath().includes(keyboard)) return;
  if (event.pointerType === "touch") localStorage.removeItem("has-keys");
  setTimeout(() => show(takesTyping(document.activeElement) && !localStorage.getItem("has-keys")));
}

function followFocus() {
  if (navigator.maxTouchPoints && takesTyping(document.activeElement) && !localStorage.getItem("has-keys")) show(true);
}

keyboard.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
addEventListener("click", followClick);
addEventListener("focusin", () => setTimeout(followFocus));
addEventListener("keydown", () => {
  localStorage.setItem("has-keys", "yes");
  show(false);
});
document.body.append(keyboard);
draw();
followFocus();
