// One case in full, from what `Cases.detail` in report/cases.py keeps of it.

function caseView(detail, position) {
  const plots = detail.curves ? casePlots(detail) : [];
  const where =
    position === undefined
      ? "results.json has the whole case."
      : `The whole case is results[${position}].case in results.json.`;
  const file = el(
    `div.code.file${detail.file.cut ? ".cut" : ""}`,
    el("span.label", `case${position === undefined ? "" : `-${position}`}.toml`),
    el("pre", detail.file.text),
  );
  return el(
    "div.stack",
    detail.notes &&
      el(
        "ul.card.notes",
        detail.notes.map((note) => el("li", note)),
      ),
    el("div.card.scroll", termsTable(detail), el("p.fine", measurement(detail))),
    plots.length > 0 && el("div.card", el("div.pair", plots)),
    Object.entries(detail.curves?.missing ?? {}).map(([name, reason]) =>
      el("p.fine", `Not drawn (${name}): ${reason}.`),
    ),
    !detail.curves &&
      el(
        "p.fine",
        "This case has no curves here. To draw them, save its case file and run wlc-verify check on it with --report DIR.",
      ),
    el(
      "div.pair.uneven",
      el("div.card", el("h3", "Checks"), checkList(detail), constantList(detail)),
      el(
        "div.card",
        el("h3", "Case file"),
        withActions(file),
        detail.file.cut && el("p.fine", `Long lists are cut here. ${where}`),
      ),
    ),
  );
}

function termsTable({ bounds, bound, w2, curves }) {
  const trajectory = curves?.trajectory;
  const measured = trajectory && measuredTerms(trajectory);
  const names = Object.keys(bounds).sort((first, second) => (second === bound) - (first === bound));
  const cell = (name, term) =>
    el(name === bound ? "td.deciding" : "td", term in bounds[name] ? figure(bounds[name][term]) : "");
  const error = (size) =>
    size === null || size === 0 || size > trajectory.resolution
      ? figure(size, 3)
      : `< ${figure(trajectory.resolution, 1)}`;
  return el(
    "table.terms",
    el(
      "thead",
      el(
        "tr",
        el("th", "Term"),
        el("th", "measured"),
        names.map((name) => el("th", name, name === bound && el("span.wide", " (decides)"))),
      ),
    ),
    el(
      "tbody",
      ["E0", "E1", "E2", "E_stop"].map((term) =>
        el(
          "tr",
          el("th", term, el("span.fine.wide", ` ${WORDS.names[term]}`)),
          el("td", measured ? error(measured[term]) : ""),
          names.map((name) => cell(name, term)),
        ),
      ),
      el(
        "tr.total",
        el("th", "W2", el("span.fine.wide", " and its bounds")),
        el("td", figure(w2.value)),
        names.map((name) => cell(name, "total")),
      ),
    ),
  );
}

function measurement({ w2, ratio, curves }) {
  const particles = curves?.trajectory?.particles;
  return (
    `W2/bound = ${ratio}. W2 lies in [${figure(w2.lower)}, ${figure(w2.upper)}], by the ${w2.method} route.` +
    (particles
      ? ` Each term's error is an estimate from ${particles} particles, on which no verdict rests.`
      : "")
  );
}

function casePlots({ curves: { output, trajectory, convexity, regime }, bounds, bound }) {
  const name = "E0" in bounds[bound] ? bound : "sharp"; // a user's bound has no terms
  return [
    trajectory && plotted("terms", { name, terms: bounds[name], trajectory }),
    trajectory && plotted("trajectory", trajectory),
    output && plotted("output", output),
    output?.miss && plotted("miss", output),
    convexity && plotted("convexity", convexity),
    regime && plotted("regime", regime),
  ].filter(Boolean);
}

function checkList({ checks }) {
  const place = (witness) =>
    Object.entries(witness)
      .map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
      .join("  ");
  return el(
    "ul.checks",
    checks.map(([name, verdict, message, witness]) =>
      el(
        "li",
        badge(verdict),
        el("b", name),
        el("span", message),
        witness && el("code", `witness: ${place(witness)}`),
      ),
    ),
  );
}

function constantList({ constants, labels = {} }) {
  return el(
    "p.constants",
    Object.entries(constants).map(([name, value]) =>
      el("span", `${symbolOf(name)} = ${figure(value)}`, labels[name] && el("span.fine", ` ${labels[name]}`)),
    ),
  );
}
