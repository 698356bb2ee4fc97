// W2 against the bound. SVG is slow past a few thousand points, so crowded places are thinned.

const SYMBOLS = { vacuous: "circle-open", holds: "circle", undecided: "diamond-open", violated: "x" };
const MAX_POINTS = 2500;
const [LOWEST, HIGHEST, HIGHEST_VACUOUS] = [-12, 12, 2]; // powers of ten

function scatterPlot(rows, onPick) {
  const canvas = byId("scatter");
  const level = (value, spread) => (value === null ? Infinity : Math.log10(value / spread));
  const places = new Map(
    rows.map((row) => [row, { x: level(row.bound, row.spread), y: level(row.w2, row.spread) }]),
  );
  const whole = { x: extent("x"), y: extent("y") };
  // Otherwise a case that holds could land above the diagonal when it is moved to an edge.
  whole.x[1] = Math.max(whole.x[1], whole.y[1]);
  whole.y[0] = Math.min(whole.x[0], whole.y[0]);
  let [chosen, picked, view, listening] = [rows, null, whole, false];

  /** Whole decades around the points and the vacuous edge. A few strays must not squeeze the rest. */
  function extent(side) {
    const values = Float64Array.from([...places.values()], (place) => place[side])
      .filter(Number.isFinite)
      .sort();
    const stray = Math.floor(values.length / 200);
    const violations = rows
      .filter((row) => row.verdict === "violated")
      .map((row) => places.get(row)[side])
      .filter(Number.isFinite);
    const high = Math.max(
      side === "x" ? 1 : 0,
      Math.min(HIGHEST_VACUOUS, values.at(-1 - stray) ?? 0),
      ...violations,
    );
    const top = Math.min(HIGHEST, Math.ceil(high));
    return [Math.max(LOWEST, Math.min(-1, Math.floor(values[stray] ?? 0))) - 0.15, top + 0.15];
  }

  /** Points past the limits sit on the edge. */
  const at = (row, side) =>
    Math.min(whole[side][1] - 0.1, Math.max(whole[side][0] + 0.1, places.get(row)[side]));

  /** One row for each verdict in each cell of a grid; rows come tightest first. */
  function thinned(inView) {
    let kept = inView;
    const shape = { x: 1, y: canvas.clientHeight / canvas.clientWidth };
    for (let cells = 250; kept.length > MAX_POINTS; cells *= 0.8) {
      const cell = (row, side) =>
        Math.floor((cells * shape[side] * (at(row, side) - view[side][0])) / (view[side][1] - view[side][0]));
      const taken = new Set();
      kept = inView.filter(
        (row) => taken.size < taken.add(`${row.verdict} ${cell(row, "x")} ${cell(row, "y")}`).size,
      );
    }
    return kept;
  }

  function build() {
    const inView = chosen.filter((row) =>
      ["x", "y"].every((side) => at(row, side) >= view[side][0] && at(row, side) <= view[side][1]),
    );
    const kept = thinned(inView);
    const onEdge = inView.filter((row) =>
      ["x", "y"].some((side) => at(row, side) !== places.get(row)[side]),
    ).length;
    byId("scatter-note").textContent = [
      chosen.length < rows.length &&
        `The table's filters leave ${grouped(chosen.length)} of ${grouped(rows.length)} cases.`,
      onEdge > 0 &&
        `${grouped(onEdge)} ${onEdge === 1 ? "case beyond the axes is" : "cases beyond the axes are"} drawn on the edge.`,
      kept.length < inView.length &&
        `${grouped(inView.length - kept.length)} in crowded places are left out.`,
      canHover && "Drag to zoom; double-click to go back.",
    ]
      .filter(Boolean)
      .join(" ");

    const coordinates = (some) => ["x", "y"].map((side) => some.map((row) => 10 ** at(row, side)));
    const traces = Object.entries(SYMBOLS).map(([verdict, symbol]) => {
      const some = kept.filter((row) => row.verdict === verdict).reverse();
      return points(verdict, ...coordinates(some), verdict, symbol, {
        size: verdict === "violated" ? 8 : 6,
        opacity: verdict === "violated" ? 0.9 : 0.65,
        customdata: some.map((row) => row.id),
        hoverinfo: "text",
        hovertext: some.map(
          (row) =>
            `Case ${row.id}: ${verdict}<br>W2/bound = ${row.ratio}<br>${plain(row.family)}, d = ${row.dim}, ${plain(row.schedule)}`,
        ),
      });
    });
    const ends = [10 ** (LOWEST - 1), 10 ** (HIGHEST + 1)];
    const side = (title, name) =>
      logAxis(
        title,
        view[name].map((log) => 10 ** log),
        { range: [...view[name]], fixedrange: !canHover },
      );
    return {
      traces: [
        ...traces.filter((trace) => trace.x.length),
        line("W2 = bound", ends, ends, "ink", { width: 1, hoverinfo: "skip" }),
        points("open case", ...coordinates(picked ? [picked] : []), "ink", "circle-open", {
          size: 16,
          hoverinfo: "skip",
        }),
      ],
      layout: {
        xaxis: side("bound / spread", "x"),
        yaxis: side("W2 / spread", "y"),
        shapes: [band("x", 1, 10 ** whole.x[1], "vacuous", "top left")],
        dragmode: canHover ? "zoom" : false,
      },
    };
  }

  async function redraw() {
    await draw(canvas, build);
    if (listening) return;
    listening = true;
    canvas.on("plotly_click", (event) => onPick(event.points[0].customdata));
    canvas.on("plotly_relayout", (change) => {
      if (!Object.keys(change).some((key) => key.includes("range"))) return;
      const zoomed = Object.keys(change).some((key) => key.endsWith("range[0]"));
      view = zoomed ? { x: [...canvas.layout.xaxis.range], y: [...canvas.layout.yaxis.range] } : whole;
      redraw();
    });
  }

  // Drawing waits until the plot is in sight, so that typing in the table's filter stays quick.
  const refresh = () => whenInSight(canvas, redraw);
  return {
    show: (some) => {
      chosen = some;
      refresh();
    },
    mark: (row) => {
      picked = row;
      refresh();
    },
  };
}
