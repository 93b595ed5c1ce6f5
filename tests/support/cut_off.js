// What a page cuts off or covers, at first and then with the on-screen keyboard on each field.

const ACTION = ".button:is(.primary, .good, .danger), .verdicts";
const ROW = "tbody tr:not(.soft), .tile, .parts > li, .signatures > li, .papers img, .picture img, .contact, .viewfinder figcaption";
const LEAST = 44; // pixels of a row that is taller

const shown = (selector, within = document.querySelector("main")) =>
  [...within.querySelectorAll(selector)].filter((each) => each.checkVisibility());
const named = (element) => element.name || element.innerText.trim().split("\n")[0] || element.localName;

function isInView(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const lowest = element.matches("tr, li, .contact") ? Math.min(bottom, top + LEAST) : bottom;
  const own = element.closest(".picture") ?? element;
  return [top + 2, lowest - 2].every((y) => own.contains(document.elementFromPoint((left + right) / 2, y)));
}

function hidden(elements, when) {
  return elements.filter((each) => each && !isInView(each)).map((each) => `${named(each)} ${when}`);
}

function atFirst() {
  if (!document.querySelector(".shell, .door") || document.querySelector("dialog[open]")) return [];
  const main = document.querySelector("main");
  const scrolled = main.scrollTop;
  main.scrollTop = 0;
  const action = shown(ACTION).find((each) => !each.closest("tr, li, details"));
  const found = hidden([action, shown(ROW)[0], shown(".known img")[0], ...shown(".settling :is(.choice, .button)")], "at first");
  main.scrollTop = scrolled;
  return found;
}

async function whileTyping() {
  const found = [];
  for (const folded of shown("details")) folded.open = true;
  shown(".verdicts input")[0]?.click();
  for (const field of shown("input:is(:not([type]), [type=text], [type=password], [type=search], [type=number])")) {
    field.focus();
    field.click();
    await new Promise((resolve) => setTimeout(resolve));
    if (document.querySelector(".keyboard").hidden) found.push(`${field.name} has no keyboard`);
    const own = field.closest("form, details");
    const button = own && (shown(ACTION, own)[0] ?? shown("button", own).at(-1));
    const result = own?.matches("[role=search]") && shown("tbody tr")[0];
    found.push(...hidden([field, button, result], `while typing ${field.name}`));
  }
  return found;
}
