// The table of cases: filters, sorting and pages.

const PAGE_SIZE = 25;
const size = (number) => (number === null || number === "inf" ? Infinity : Number(number));

// `wide` columns are left out on a phone.
const COLUMNS = [
  {
    key: "id",
    title: "Case",
    style: "text",
    show: (row) => Object.assign(el("a", `${row.id}`), { href: `#case-${row.id}` }),
  },
  { key: "verdict", title: "Verdict", style: "text", show: (row) => badge(row.verdict) },
  { key: "ratio", title: "W2/bound", order: size },
  { key: "w2", title: "W2", style: "wide", order: size, show: (row) => figure(row.w2, 3) },
  { key: "bound", title: "Bound", style: "wide", order: size, show: (row) => figure(row.bound, 3) },
  { key: "term", title: "Term", style: "text.wide" },
  { key: "family", title: "Family", style: "text" },
  { key: "dim", title: "Dim", order: size },
  { key: "schedule", title: "Schedule", style: "text.wide" },
  { key: "scheme", title: "Scheme", style: "text.wide" },
  { key: "steps", title: "Steps", style: "wide", order: size, show: (row) => grouped(row.steps) },
  { key: "origin", title: "From", style: "text.wide.origin" },
];
const SEARCHED = ["id", "verdict", "term", "family", "schedule", "scheme", "error", "origin"];

function caseTable(rows, onFilter, onPick) {
  const [form, table] = [byId("filters"), byId("table")];
  const columns = COLUMNS.filter(
    ({ key }) => key !== "origin" || rows.some((row) => row.origin !== rows[0].origin),
  );
  const cell = (tag, column, content) => el(column.style ? `${tag}.${column.style}` : tag, content);
  const headers = columns.map((column) =>
    cell(
      "th",
      column,
      button(column.title, () => sortBy(column)),
    ),
  );
  let [sorted, chosen, first, picked] = [rows, rows, 0, null];
  let texts;

  function passes() {
    const { text, ...wanted } = Object.fromEntries(new FormData(form));
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const conditions = Object.entries(wanted).filter(([, value]) => value);
    if (words.length)
      texts ??= new Map(
        rows.map((row) => [
          row,
          SEARCHED.map((key) => row[key])
            .join(" ")
            .toLowerCase(),
        ]),
      );
    return (row) =>
      conditions.every(([key, value]) => row[key] === value) &&
      words.every((word) => texts.get(row).includes(word));
  }

  function filter() {
    chosen = sorted.filter(passes());
    turnTo(0);
    onFilter(rows.filter(passes()));
  }

  function sortBy(column) {
    const { key, order } = column;
    const header = headers[columns.indexOf(column)];
    const descending = header.ariaSort ? header.ariaSort === "ascending" : Boolean(order);
    for (const other of headers)
      other.ariaSort = other === header ? (descending ? "descending" : "ascending") : null;
    const value = (row) => (order ? order(row[key]) : row[key]);
    sorted = rows.toSorted(
      (one, other) => ((value(one) > value(other)) - (value(one) < value(other))) * (descending ? -1 : 1),
    );
    chosen = sorted.filter(passes());
    turnTo(0);
  }

  function turnTo(start) {
    first = start;
    const page = chosen.slice(first, first + PAGE_SIZE);
    table.tBodies[0].replaceChildren(
      ...page.map((row) =>
        Object.assign(
          el(
            "tr",
            columns.map((column) =>
              cell("td", column, column.show ? column.show(row) : `${row[column.key]}`),
            ),
          ),
          { onclick: () => onPick(row.id), ariaCurrent: row === picked ? "true" : null },
        ),
      ),
    );
    byId("shown").textContent = page.length
      ? `${grouped(first + 1)}–${grouped(first + page.length)} of ${grouped(chosen.length)}`
      : "No case passes these filters.";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_SIZE >= chosen.length;
  }

  table.tHead.append(el("tr", headers));
  byId("previous").onclick = () => turnTo(first - PAGE_SIZE);
  byId("next").onclick = () => turnTo(first + PAGE_SIZE);
  form.oninput = filter;
  form.onsubmit = (event) => event.preventDefault();
  form.onreset = () => setTimeout(filter); // the fields are cleared after the event
  for (const link of document.querySelectorAll("[data-facet]")) {
    link.onclick = () => {
      form.reset();
      form.elements[link.dataset.facet].value = link.dataset.group;
    };
  }
  turnTo(0);
  return {
    mark: (row) => {
      picked = row;
      turnTo(first);
    },
  };
}
