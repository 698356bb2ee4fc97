// The curves of one case, as checks/explain records them.

const TERMS_TITLE = "Each term beside the error that it bounds";
const TERM_STYLES = { E0: ["third", "dot"], E1: ["holds", "dash"], E2: ["undecided", "dashdot"] };

/** The error that each term bounds, at the sampler's last step. */
function measuredTerms({ measured, E_stop }) {
  return { E0: measured.E0.at(-1), E1: measured.E1.at(-1), E2: measured.E2.at(-1), E_stop };
}

PLOTS.output = (output) => {
  const title = "The sampler's output against the target";
  if (output.overflow)
    return { title, caption: "The sampler's output overflows, so there is nothing to draw." };
  if (output.x) {
    const target = line("target", output.x, output.target, "vacuous", {
      width: 1,
      fill: "tozeroy",
      fillcolor: `${colour("vacuous")}40`,
    });
    return {
      title,
      caption: "Densities, which look alike where the error is small.",
      traces: [target, line("sampler", output.x, output.sampler, "holds")],
      layout: { xaxis: axis("x"), yaxis: axis("density", { rangemode: "tozero" }) },
    };
  }
  const joined = (side) =>
    output.target[side].flatMap((value, at) => [value, output.sampler[side][at], null]);
  return {
    title,
    caption: "The two axes where they differ most. A line joins points that started from the same noise.",
    traces: [
      line("", joined(0), joined(1), "vacuous", { width: 0.6, showlegend: false, hoverinfo: "skip" }),
      points("target", ...output.target, "vacuous", "circle-open", { size: 7 }),
      points("sampler", ...output.sampler, "holds", "circle", { size: 4 }),
    ],
    layout: { xaxis: axis(output.axes[0]), yaxis: axis(output.axes[1]) },
  };
};

PLOTS.miss = ({ quantile, miss }) => ({
  title: "Where the sampler misses",
  caption:
    "Each quantile of the output, less that of the target. W2 is this curve's root mean square under the target.",
  traces: [line("sampler − target", quantile, miss, "holds")],
  layout: {
    xaxis: axis("the target's quantile"),
    yaxis: axis("miss", { zeroline: true, rangemode: "tozero" }),
  },
});

PLOTS.terms = ({ name, terms, trajectory }) => {
  const measured = measuredTerms(trajectory);
  const shown = Object.keys(measured).filter(
    (term) => terms[term] !== 0 || measured[term] > trajectory.resolution,
  );
  const labels = shown.map((term) => `${term}<br>${WORDS.names[term]}`);
  const bounds = shown.map((term) => terms[term]);
  if (!shown.length) return { title: TERMS_TITLE, caption: "Every term is 0, and so is every error." };
  const isTiny = (term) => measured[term] !== null && measured[term] <= trajectory.resolution;
  // An error that cannot be measured must not seem to exceed its bound.
  const errors = shown.map((term) =>
    isTiny(term) ? Math.min(trajectory.resolution, terms[term] ?? Infinity) : measured[term],
  );
  const only = (tiny) => errors.map((error, at) => (isTiny(shown[at]) === tiny ? error : null));
  return {
    title: TERMS_TITLE,
    caption: `The gap is the slack in that term of the ${name} bound.${bounds.includes(null) ? " A term without a square is infinite." : ""}`,
    traces: [
      line(
        "",
        shown.flatMap((_, at) => [errors[at], bounds[at], null]),
        labels.flatMap((label) => [label, label, null]),
        "vacuous",
        { showlegend: false, hoverinfo: "skip" },
      ),
      points("measured", only(false), labels, "holds", "circle", { size: 11 }),
      points("too small to measure", only(true), labels, "holds", "triangle-left", {
        size: 11,
        showlegend: only(true).some(Boolean),
      }),
      points("bound", bounds, labels, "ink", "square-open", { size: 15 }),
    ],
    layout: {
      xaxis: logAxis("error", [...errors, ...bounds]),
      yaxis: { type: "category", range: [shown.length - 0.5, -0.5], showgrid: false },
    },
  };
};

PLOTS.trajectory = ({ step, t, measured, bound, resolution }) => {
  const visible = (errors) => errors.map((error) => (error > resolution ? error : null));
  const hover = (times) => ({
    customdata: times,
    hovertemplate: "step %{x}, t = %{customdata:.4~g}<br>%{y:.4~g}",
  });
  // A bound that is far off would flatten the errors.
  const ceiling = 1e6 * Math.max(...measured.total) || Infinity;
  const totals = bound.total.map((total) => (total < ceiling ? total : null));
  const parts = Object.entries(TERM_STYLES).filter(([term]) => visible(measured[term]).some(Boolean));
  const traces = [
    line("all errors", step, visible(measured.total), "vacuous", { width: 5, opacity: 0.45, ...hover(t) }),
    ...parts.map(([term, [tone, dash]]) =>
      line(WORDS.names[term], step, visible(measured[term]), tone, { dash, ...hover(t) }),
    ),
    points("E0 + E1 + E2", bound.step, totals, "ink", "square-open", hover(bound.t)),
  ];
  return {
    title: "The error along the trajectory",
    caption:
      "How far the sampler is from the exact flow after each step, by cause, and the built-in bound if it stopped there.",
    traces,
    layout: {
      xaxis: axis(`step, from noise (t = ${figure(t[0])}) to data`, {
        tickformat: step.at(-1) < 8 ? "d" : ",d",
        dtick: step.at(-1) < 8 ? 1 : undefined,
      }),
      yaxis: logAxis(
        "error",
        traces.flatMap((trace) => trace.y),
      ),
    },
  };
};

PLOTS.convexity = ({ r, convexity, allowed, witness }) => {
  const all = [...convexity, ...(allowed ?? [])].filter((value) => value !== null);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const flat = high - low < 1e-3 * Math.abs(high); // a Gaussian, whose rounding noise must not fill the plot
  return {
    title: `The convexity profile${allowed ? " against the tanh curve" : ""}`,
    caption: `The least −⟨s(x) − s(y), x − y⟩/r² found for points r apart. ${
      allowed
        ? "Weak log-concavity keeps it on or above the curve."
        : "There are no constants to draw a tanh curve with."
    }`,
    traces: [
      line("least found", r, convexity, "holds", { width: 5, opacity: 0.55 }),
      allowed && line("α₀ − f_M(r)/r", r, allowed, "ink", { dash: "dash", width: 1.5 }),
      witness && points("witness", [witness.r], [witness.convexity], "violated", "x", { size: 12 }),
    ].filter(Boolean),
    layout: {
      xaxis: logAxis("distance r", r),
      yaxis: axis("convexity", { zeroline: true, range: flat && high > 0 ? [0, 1.5 * high] : undefined }),
    },
  };
};

PLOTS.regime = ({ t, kappa, shift }) => {
  const inRange = shift !== null && shift < t.at(-1);
  const caption =
    shift === 0
      ? "The target is strongly log-concave from the start, so there is no regime shift."
      : inRange
        ? `Noise makes p_t strongly log-concave from t = ${figure(shift)} on: the regime shift.`
        : `The regime shift, at t = ${figure(shift)}, comes after T: p_t is only weakly log-concave throughout.`;
  const shifted = inRange && shift > 0;
  return {
    title: "Convexity along the forward process",
    caption,
    traces: [
      line("α(t) − M(t)", t, kappa, "holds"),
      shifted && points("regime shift", [shift], [0], "ink", "diamond", { cliponaxis: false }),
    ].filter(Boolean),
    layout: {
      xaxis: logAxis("time t, from data to noise", t),
      yaxis: axis("α(t) − M(t)", { zeroline: true, rangemode: "tozero" }),
      shapes:
        shift === 0
          ? []
          : [band("x", t[0], inRange ? shift : t.at(-1), "weakly log-concave", "bottom right")],
    },
  };
};
