// The plots of assumptions, plan and rates.

const chosenPoint = (name, x, y) => points(name, [x], [y], "ink", "diamond", { size: 11 });

PLOTS.frontier = ({ alpha0, M0, constants }) => ({
  title: "The constants that this target allows",
  caption: "The least M₀ found for each α₀. Pairs on or above the curve meet the tanh inequality.",
  traces: [
    line("least M₀", alpha0, M0, "holds"),
    constants.alpha0 === null // no α₀ goes with the claimed M₀
      ? line(
          "claimed M₀",
          alpha0,
          alpha0.map(() => constants.M0),
          "ink",
          { dash: "dash", width: 1.5, showlegend: constants.M0 !== null },
        )
      : chosenPoint("the constants above", constants.alpha0, constants.M0),
  ],
  layout: { xaxis: logAxis("α₀", [...alpha0, constants.alpha0]), yaxis: axis("M₀", { rangemode: "tozero" }) },
});

PLOTS.trend = ({ name, radius, ...best }) => {
  const values = best[name];
  const positive = values.every((value) => value === null || value > 0);
  const [low, high] = [Math.min(...values.filter(Boolean)), Math.max(...values)];
  return {
    title: `The best ${symbolOf(name)} within a growing ball`,
    caption: `Inside the class it levels off. Outside, it ${name === "L0" ? "keeps growing" : "falls to 0 or below"}.`,
    traces: [line(symbolOf(name), radius, values, "holds", { symbol: "circle" })],
    layout: {
      xaxis: logAxis("radius", radius),
      yaxis:
        positive && high > 20 * low
          ? logAxis(symbolOf(name), values)
          : axis(symbolOf(name), { zeroline: true, rangemode: "tozero" }),
    },
  };
};

PLOTS.price = ({ bound, measured, eps, steps, total }) => {
  const curve = measured?.curve ?? { steps: [], w2: [] };
  const counts = [...bound.steps, ...curve.steps].filter(Boolean);
  return {
    title: steps ? "The price of a guarantee" : "The measured W2",
    caption: !steps
      ? "It holds only for the score that was tried."
      : "The bound reaches ε at the plan. The measured W2 gets there sooner, but only for the score that was tried.",
    traces: [
      line("bound", bound.steps, bound.total, "holds"),
      line("measured W2", curve.steps, curve.w2, "third", { symbol: "circle", dash: "dot" }),
      line("ε", [Math.min(...counts), Math.max(...counts)], [eps, eps], "ink", { dash: "dash", width: 1 }),
      steps && chosenPoint("plan", steps, total),
    ].filter(Boolean),
    layout: { xaxis: logAxis("steps", counts), yaxis: logAxis("error", [...bound.total, ...curve.w2, eps]) },
  };
};

PLOTS.shares = (shares) => {
  const terms = Object.keys(shares);
  return {
    title: "How ε is spent",
    caption: "Each term of the bound at the plan, as a share of ε.",
    traces: [
      {
        type: "bar",
        orientation: "h",
        x: Object.values(shares),
        y: terms.map((term) => plain(term) + `<br>${WORDS.names[term]}`),
        marker: { color: colour("holds") },
        texttemplate: "%{x:.1%}",
        textposition: "outside",
        cliponaxis: false,
        hoverinfo: "skip",
      },
    ],
    layout: {
      showlegend: false,
      xaxis: axis("share of ε", { tickformat: ".0%", range: [0, 1.1] }),
      yaxis: { autorange: "reversed" },
    },
  };
};

PLOTS.horizon = ({ curve, T, steps }) => ({
  title: "Why this T",
  caption: "A short T spends ε on the initial error, and a long one needs more steps to cover it.",
  traces: [line("steps needed", curve.T, curve.steps, "holds"), chosenPoint("plan", T, steps)],
  layout: { xaxis: axis("T"), yaxis: logAxis("steps", curve.steps) },
});

PLOTS.tradeoff = ({ curve, size, steps }) => ({
  title: "Steps against score error",
  caption: "The more of ε that the score model may use, the more steps the guarantee needs.",
  traces: [
    line("steps needed", curve.score_error, curve.steps, "holds", { symbol: "circle" }),
    chosenPoint("plan", size, steps),
  ],
  layout: { xaxis: axis("largest score error"), yaxis: axis("steps", { rangemode: "tozero" }) },
});

const SOURCE_STYLES = [
  ["holds", "circle"],
  ["third", "square"],
  ["undecided", "diamond"],
];

PLOTS.sweep = ({ schedule, quantity, poster, variable, x, poster_values, series }) => {
  const [sources, targets] = ["source", "target"].map((key) => [...new Set(series.map((one) => one[key]))]);
  const traces = series.map(({ source, target, values }) => {
    const [tone, symbol] = SOURCE_STYLES[sources.indexOf(source) % SOURCE_STYLES.length];
    const first = target === targets[0];
    return line(symbolOf(source), x, values, tone, {
      symbol: first ? symbol : `${symbol}-open`,
      dash: first ? "solid" : "dot",
      width: 1.5,
      legendgroup: source,
      showlegend: first,
      hovertext: plain(target),
    });
  });
  const scale = series[0].values[0] / poster_values[0];
  traces.push(
    line(
      "poster",
      x,
      poster_values.map((value) => value * scale),
      "ink",
      { dash: "dash", width: 1.5 },
    ),
  );
  return {
    title: `${symbolOf(quantity)} against ${symbolOf(variable)}, under ${schedule}`,
    caption: `Lines parallel to the dashed one follow the poster's ${poster}. Solid: ${targets[0]}${targets[1] ? `; dotted: ${targets[1]}` : ""}.`,
    traces,
    layout: {
      xaxis: logAxis(symbolOf(variable), x),
      yaxis: logAxis(
        symbolOf(quantity),
        traces.flatMap((trace) => trace.y),
      ),
    },
  };
};
