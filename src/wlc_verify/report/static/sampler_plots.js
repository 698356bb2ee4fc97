// The plots of check-sampler. Errors are in standard deviations of the target.

PLOTS.convergence = ({ curve: { label, part, steps, errors, floors, window, order }, claimed }) => {
  const fitted = window
    ? steps
        .map((count, at) => [count, errors[at]])
        .filter(([count, error]) => count >= window[0] && count <= window[1] && error > 0)
    : [];
  const [start, end] = [fitted[0], fitted.at(-1)];
  const least = Math.min(...errors.filter((error) => error > 0));
  const nearFloor = floors.some((floor) => floor > least / 1000);
  const verdict = order === null ? "no order fitted" : `order ${order.toFixed(2)}`;
  const traces = [
    line("error", steps, errors, "holds", { symbol: "circle" }),
    claimed &&
      start &&
      line(
        `claimed order ${claimed}`,
        [start[0], end[0]],
        [start[1], start[1] * (start[0] / end[0]) ** claimed],
        "ink",
        { dash: "dash", width: 1.5 },
      ),
    nearFloor && line("floor", steps, floors, "violated", { dash: "dot" }),
  ].filter(Boolean);
  const floorNote =
    nearFloor || !floors.some(Boolean) ? "" : ` The floor, ${figure(Math.max(...floors), 1)}, is far below.`;
  return {
    title: `Error against steps, ${part}: ${verdict}`,
    caption: `On ${label}.${floorNote}`,
    traces,
    layout: {
      xaxis: logAxis("steps", steps),
      yaxis: logAxis(
        "error",
        traces.flatMap((trace) => trace.y),
      ),
      shapes: window ? [band("x", ...window, "fitted window", "top right")] : [],
    },
  };
};

PLOTS.orders = ({ orders, labels, parts, claimed }) => {
  const numbers = orders.map((_, at) => at + 1);
  const traces = [...new Set(parts)].map((part, kind) => {
    const among = (values) => values.filter((_, at) => parts[at] === part);
    return points(
      `observed, ${part}`,
      among(numbers),
      among(orders),
      kind ? "third" : "holds",
      kind ? "diamond" : "circle",
      { hovertext: among(labels).map(plain), hoverinfo: "y+text" },
    );
  });
  const found = orders.filter((order) => order !== null);
  return {
    title: claimed ? "Claimed against observed order" : "Observed order",
    caption:
      "One point for each curve of error against steps. Order p means that twice the steps divide the error by 2ᵖ.",
    traces: [
      ...traces,
      ...(claimed
        ? [
            line("claimed", [0.5, orders.length + 0.5], [claimed, claimed], "ink", {
              dash: "dash",
              width: 1.5,
            }),
          ]
        : []),
    ],
    layout: {
      xaxis: axis("curve", { dtick: Math.ceil(orders.length / 8), showgrid: false }),
      yaxis: axis("order", { range: [Math.min(0, ...found) - 0.15, Math.max(claimed ?? 0, ...found) + 0.5] }),
    },
  };
};

PLOTS.stepCounts = ({ label, steps, errors }) => {
  const broken = steps.filter((_, at) => errors[at] === null);
  const top = 2 * (Math.max(...errors) || 1);
  return {
    title: "Every step count that was run",
    caption: `On ${label}. A count that the sampler mishandles would show as a spike.`,
    traces: [
      { ...line("error", steps, errors, "holds", { width: 1 }), mode: "lines+markers", marker: { size: 4 } },
      broken.length > 0 &&
        points(
          "not finite",
          broken,
          broken.map(() => top),
          "violated",
          "x",
        ),
    ].filter(Boolean),
    layout: { xaxis: logAxis("steps", steps), yaxis: logAxis("error", errors) },
  };
};
