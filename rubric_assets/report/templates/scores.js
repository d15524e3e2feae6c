// The scores of each paper, and following the address.
const papers = JSON.parse(byId("papers").textContent);
const dialog = byId("detail");
const MOST_PAPERS_SHOWN = 50;

function scoreCell(paper, rubric, candidate) {
  const score = rubric.scores.find((other) => other.candidate === candidate);
  if (!score) return styled("td", "n", "–");
  const partial = score.judged_share < 1;
  const link = el("a", { className: partial ? "score partial" : "score", href: addressOf({ paper: paper.paper, rubric: rubric.rubric_id, candidate }) },
    fixed(score.score, 3), partial && [el("small", {}, judgedShare(score)), el("small", {}, possible(score), !score.ranked && ", not ranked")]);
  link.style.background = `rgba(58, 120, 184, ${0.04 + 0.36 * score.score})`;
  return styled("td", "n", link);
}

function matrix(paper, setting) {
  const rubrics = paper.rubrics.filter((r) => !setting || armName(r) === setting || r.origin === "reference");
  const candidates = [...new Set(rubrics.flatMap((r) => r.scores.map((score) => score.candidate)))];
  const measured = rubrics.some((r) => r.value !== null || r.undefined_reason);
  const row = (rubric) => el("tr", {},
    styled("td", "arm", rubric.n_criteria ? el("a", { href: addressOf({ paper: paper.paper, rubric: rubric.rubric_id }) }, rubricName(rubric)) : rubricName(rubric),
      el("small", {}, rubric.n_criteria ? `${rubric.n_criteria} criteria` : "no criteria", rubric.excluded_reason && `; left out: ${rubric.excluded_reason}`)),
    measured && styled("td", "n", fixed(rubric.value, 2), el("small", {}, rubric.undefined_reason)),
    candidates.map((candidate) => scoreCell(paper, rubric, candidate)));
  const head = el("tr", {}, el("th", {}, "Rubric"),
    [...(measured ? [byId("scores").dataset.metric] : []), ...candidates].map((name) => styled("th", "n", name)));
  return el("div", {}, el("h3", {}, paper.title, " ", el("small", {}, paper.paper)),
    styled("div", "scroll", el("table", {}, head, rubrics.map(row))));
}

function showScores(paper, setting) {
  [byId("paper").value, byId("arm").value] = [paper, setting];
  const chosen = papers.filter((other) => [other.paper, ""].includes(paper));
  byId("matrices").replaceChildren(...chosen.slice(0, MOST_PAPERS_SHOWN).map((p) => matrix(p, setting)),
    chosen.length > MOST_PAPERS_SHOWN ? `The first ${MOST_PAPERS_SHOWN} papers; choose any other above.` : "");
}

async function detailsAt(place) {
  const paper = papers.find((other) => other.paper === place.paper);
  const rubric = paper?.rubrics.find((other) => other.rubric_id === place.rubric);
  const score = rubric?.scores.find((other) => other.candidate === place.candidate);
  if (!rubric || (place.candidate && !score)) {
    return { title: "Not in this report", subtitle: "The link may be to another run's.", preface: [], entries: [] };
  }
  const data = await details(paper);
  if (!score) return rubricDetails(data, paper, rubric, place.as);
  return (place.as === "statement" && rubric.n_criteria ? statementDetails : scoreDetails)(data, paper, rubric, score);
}

async function openDialog(place) {
  const address = location.hash;
  const { title, subtitle, preface, entries } = await detailsAt(place);
  if (address !== location.hash) return;
  const [controls, list] = entries.length ? criteriaList(entries) : [];
  dialog.replaceChildren(...[
    el("header", {}, el("button", { onclick: () => dialog.close() }, "Close"), el("h2", {}, title), controls),
    styled("p", "note", subtitle), ...preface, list,
  ].filter(Boolean));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".wanted, .shown")?.scrollIntoView({ block: "center" });
}

// Closing goes back to where the reader was, or else to the paper's scores.
let outside = null;
function leaveDialog() {
  history.pushState(null, "", outside ?? addressOf({ paper: here().paper }));
  if (outside === null) follow();
}

function follow() {
  const place = here();
  if (place.rubric) return openDialog(place);
  const returning = dialog.open;
  dialog.close();
  outside = location.hash || "#";
  showScores(place.paper ?? papers[0]?.paper ?? "", place.setting ?? "");
  if ("paper" in place && !returning) byId("scores").scrollIntoView();
  const target = byId(location.hash.slice(1));
  if (target?.tagName === "DETAILS") target.open = true;
}

byId("paper").append(...papers.map(({ paper }) => new Option(paper, paper)), new Option("All papers", ""));
byId("arm").append(new Option("All settings", ""),
  ...[...new Set(papers.flatMap((paper) => paper.rubrics.map(armName)))].map((name) => new Option(name, name)));
byId("paper").onchange = byId("arm").onchange = () => {
  location.hash = addressOf({ paper: byId("paper").value, setting: byId("arm").value || null });
};
dialog.onclose = () => here().rubric && !dialog.open && leaveDialog();
addEventListener("hashchange", follow);
follow();
