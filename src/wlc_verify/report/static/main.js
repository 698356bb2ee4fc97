// Fills in what the templates left for scripts.

const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);

/** The scatter plot, the table and the open case, which the address names so that Back and links work. */
async function browseCases() {
  const rows = JSON.parse(await unpacked("rows"));
  const pick = (id) => (location.hash === `#case-${id}` ? follow() : (location.hash = `case-${id}`));
  const scatter = scatterPlot(rows, pick);
  const table = caseTable(rows, scatter.show, pick);
  const perBlock = Number(byId("cases").dataset.block);

  async function open(index) {
    const [row, block] = [rows[index], `details-${Math.floor(index / perBlock)}`];
    const detail = byId(block) && JSON.parse(await unpacked(block))[index % perBlock];
    const rank =
      index > 0
        ? ""
        : row.verdict === "violated" && size(row.ratio) > 1
          ? ", the furthest past its bound"
          : row.verdict === "holds"
            ? ", the tightest"
            : "";
    byId("case-title").replaceChildren(`Case ${row.id}${rank} `, badge(row.verdict));
    forgetPlots(byId("case-view"));
    byId("case-view").replaceChildren(
      el(
        "p.lead",
        detail
          ? detail.title
          : `This page had no room for the case. It is results[${row.id}] in results.json.`,
        row.origin && row.origin !== "default" && ` From “${row.origin}”.`,
      ),
      detail ? caseView(detail, row.id) : "",
    );
    scatter.mark(row);
    table.mark(row);
  }

  async function follow() {
    const index = rows.findIndex((row) => location.hash === `#case-${row.id}`);
    if (index < 0) return false;
    await open(index);
    byId("case").scrollIntoView();
    byId("case-title").focus({ preventScroll: true });
    return true;
  }

  addEventListener("hashchange", follow);
  if (!(await follow())) await open(0);
}

document.documentElement.classList.add("scripts");
document.querySelectorAll(".code").forEach(withActions);
for (const place of document.querySelectorAll("[data-plot]"))
  plotted(place.dataset.plot, dataOf(place), place);
for (const place of document.querySelectorAll("[data-case]")) place.replaceChildren(caseView(dataOf(place)));
if (byId("rows")) await browseCases();
await plotlyLoaded;
document.documentElement.classList.add("ready");
