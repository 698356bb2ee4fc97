// Building elements and reading the page's data. Strings only ever become text nodes.

const byId = (id) => document.getElementById(id);
const WORDS = JSON.parse(byId("words").textContent);

/** An element from "tag.class.class" and its children; null and false are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function button(label, onclick) {
  return Object.assign(el("button", label), { type: "button", onclick });
}

function badge(verdict) {
  return el(`span.badge.${verdict}`, `${WORDS.verdicts[verdict].sign} ${verdict}`);
}

/** A number of a record, where null stands for an overflow. */
function figure(number, digits = 4) {
  if (number === null) return "inf";
  const rounded = Number(number.toPrecision(digits));
  return rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e6)
    ? `${rounded}`
    : rounded.toExponential();
}

const symbolOf = (key) => WORDS.symbols[key] ?? key;
const grouped = (count) => count.toLocaleString("en");

/** The text that report/packing.py put in the element. */
function unpacked(id) {
  const binary = atob(byId(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Give a block of code its buttons. A case file that was cut is no case, so it gets none. */
function withActions(block) {
  if (block.classList.contains("cut")) return block;
  const code = block.querySelector("pre");
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(code); // all that a page without clipboard access can do
    const copied = await navigator.clipboard?.writeText(code.textContent).then(
      () => true,
      () => false,
    );
    copy.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (copy.textContent = "Copy"), 1500);
  });
  const save = button("Save", () => {
    const download = block.querySelector(".label").textContent.split(/[\\/]/).pop();
    Object.assign(el("a"), { href: URL.createObjectURL(new Blob([code.textContent])), download }).click();
  });
  block.append(el("span.actions", copy, block.classList.contains("file") && save));
  return block;
}
