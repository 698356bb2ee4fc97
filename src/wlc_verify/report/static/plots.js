// Drawing with Plotly, in the page's colours. A plot is a function from data to {title, caption, traces, layout}.

const PLOTS = {};
const drawn = new Map(); // element → how to draw it again
const canHover = matchMedia("(hover: hover)").matches;

const plotlyLoaded = unpacked("plotly").then((source) => document.head.append(el("script", source)));

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Plotly reads tags in its labels, so every name from a record goes through this. */
const plain = (text) => String(text).replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Series are told apart by dash and marker as well as by colour. */
function line(name, x, y, tone, { dash = "solid", width = 2, symbol, ...rest } = {}) {
  const marker = { color: colour(tone), symbol, size: 7 };
  return {
    name: plain(name),
    x,
    y,
    mode: symbol ? "lines+markers" : "lines",
    line: { color: colour(tone), dash, width },
    marker,
    ...rest,
  };
}

function points(name, x, y, tone, symbol, { size = 9, ...rest } = {}) {
  const marker = {
    color: colour(tone),
    symbol,
    size,
    line: { color: colour(tone), width: symbol.match(/open|thin/) ? 1.5 : 0 },
  };
  return { name: plain(name), x, y, mode: "markers", marker, ...rest };
}

const axis = (title, options = {}) => ({ title: { text: plain(title), standoff: 8 }, ...options });

/** A log axis over `values`, labelled at powers of ten, or at round numbers where it spans too few. */
function logAxis(title, values, options = {}) {
  const logs = values.filter((value) => value > 0).map(Math.log10);
  const [low, decades] = [Math.min(...logs), Math.max(...logs) - Math.min(...logs)];
  if (decades >= 2.5) return axis(title, { type: "log", dtick: Math.ceil(decades / 7), ...options });
  if (!(decades >= 0.6)) return axis(title, { type: "log", ...options });
  const digits = decades > 1.6 ? [1, 3] : [1, 2, 5];
  const tickvals = [-1, 0, 1, 2, 3, 4].flatMap((power) =>
    digits.map((digit) => digit * 10 ** (Math.floor(low) + power)),
  );
  return axis(title, { type: "log", tickvals, ticktext: tickvals.map((tick) => figure(tick)), ...options });
}

/** A shaded band of x (or of y) across the whole plot. */
function band(along, from, to, label, textposition = "top center") {
  const across = along === "x" ? "y" : "x";
  return {
    type: "rect",
    layer: "below",
    line: { width: 0 },
    fillcolor: colour("vacuous"),
    opacity: 0.14,
    [`${along}0`]: from,
    [`${along}1`]: to,
    [`${across}ref`]: "paper",
    [`${across}0`]: 0,
    [`${across}1`]: 1,
    caption: { label, textposition },
  };
}

/** A shape's own label would be as faint as the shape, so it gets a clear twin. */
function labelled({ caption, ...shape }) {
  if (!caption) return [shape];
  const label = {
    text: plain(caption.label),
    textposition: caption.textposition,
    font: { size: 12, color: colour("soft") },
    padding: 5,
  };
  return [shape, { ...shape, layer: "above", opacity: 1, fillcolor: "rgba(0,0,0,0)", label }];
}

function themed({ xaxis, yaxis, shapes = [], ...layout }) {
  const common = {
    gridcolor: colour("line"),
    linecolor: colour("line"),
    zerolinecolor: colour("soft"),
    showline: true,
    zeroline: false,
    automargin: true,
    exponentformat: "power",
    minexponent: 4,
    fixedrange: true,
    hoverformat: ".4~g",
  };
  return {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("ink") },
    margin: { l: 8, r: 12, t: 8, b: 8 },
    showlegend: true,
    legend: {
      orientation: "h",
      x: 0,
      y: 1.02,
      yanchor: "bottom",
      itemclick: "toggle",
      itemdoubleclick: false,
    },
    hovermode: "closest",
    hoverlabel: {
      bgcolor: colour("card"),
      bordercolor: colour("soft"),
      font: { color: colour("ink") },
      namelength: -1,
    },
    dragmode: false, // a finger on a plot scrolls the page
    xaxis: { ...common, ...xaxis },
    yaxis: { ...common, ...yaxis },
    shapes: shapes.flatMap(labelled),
    ...layout,
  };
}

async function draw(element, build) {
  await plotlyLoaded;
  drawn.set(element, build);
  const { traces, layout } = build();
  await Plotly.react(element, traces, themed(layout), {
    displayModeBar: false,
    responsive: true,
    showTips: false,
  });
}

const inSight = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      inSight.unobserve(target);
      target.onsight();
    }
  },
  { rootMargin: "600px" },
);

function whenInSight(element, onsight) {
  inSight.observe(Object.assign(element, { onsight }));
}

/** A titled figure, drawn once it comes into sight. */
function plotted(name, data, into = el("figure")) {
  const { title, caption, traces } = PLOTS[name](data);
  const canvas = el("div.plot");
  Object.assign(canvas, { role: "img", ariaLabel: title });
  into.dataset.plot = name;
  into.replaceChildren(el("figcaption", el("b", title), el("span.fine", caption)), traces ? canvas : "");
  if (traces) whenInSight(canvas, () => draw(canvas, () => PLOTS[name](data)));
  return into;
}

function forgetPlots(container) {
  for (const canvas of container.querySelectorAll(".plot")) {
    inSight.unobserve(canvas);
    if (drawn.delete(canvas)) Plotly.purge(canvas);
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
  drawn.forEach((build, element) => draw(element, build)),
);
