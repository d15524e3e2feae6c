"use strict";
// Text from papers, repositories and models only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const papers = JSON.parse(byId("papers").textContent);
const MOST_PAPERS_SHOWN = 50;

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const styled = (tag, className, ...children) => el(tag, { className }, ...children);
const fixed = (value, digits) => (value === null ? "–" : value.toFixed(digits));
const judged = (score) => `${Math.floor(score.judged_share * 100 + 1e-9)}% judged`;
const armName = (r) => (r.model === "none" ? r.setting : `${r.setting} · ${r.model}`);
const rubricName = (r) => armName(r) + (r.repeat ? ` (repeat ${r.repeat})` : "");

// Rows whose columns have the wanted values, looked up by criterion.
function byCriterion(rows, wanted) {
  const kept = rows.filter((row) => Object.entries(wanted).every(([key, v]) => row[key] === v));
  const groups = new Map();
  for (const row of kept) groups.set(row.criterion_id, [...(groups.get(row.criterion_id) ?? []), row]);
  return (id) => groups.get(id) ?? [];
}

async function details(paper) {
  const packed = atob(byId(`details-${papers.indexOf(paper)}`).textContent);
  const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

// Gives a function from a criterion's id to its text, weight, findings and source passage.
function criterionViews(data, rubric_id) {
  const [criteria, findings, sources] = [data.criteria, data.lint_findings, data.criterion_sources]
    .map((rows) => byCriterion(rows, { rubric_id }));
  return (id) => criteria(id).flatMap((c) => [
    c.parent && styled("p", "note", `Under: ${c.parent}`),
    styled("p", "criterion", c.text),
    styled("p", "note", `${c.category}${c.category_inferred ? " (inferred)" : ""} · importance ` +
      `${c.importance} · ${(c.share * 100).toFixed(2)}% of the score${c.share < 0 ? " (a penalty)" : ""}`),
    ...findings(id).map((finding) => styled("p", "warning", finding.message)),
    ...sources(id).map((source) => styled("details", "note",
      el("summary", {}, `Closest passage of the paper: ${source.heading}`), el("pre", {}, source.passage))),
  ]);
}

function item(tag, ...columns) {
  const node = styled("div", columns.length > 1 ? "item pair" : "item",
    el("div", {}, styled("span", `tag ${tag}`, tag)), columns.map((parts) => el("div", {}, ...parts)));
  node.dataset.tag = tag;
  return node;
}

function openDialog(title, subtitle, preface, items) {
  const dialog = byId("detail");
  const count = (tag) => items.filter((node) => node.dataset.tag === tag).length;
  const tags = [...new Set(items.map((node) => node.dataset.tag))];
  const list = el("div", {}, items);
  const onchange = ({ target: { value } }) =>
    list.replaceChildren(...items.filter((node) => !value || node.dataset.tag === value));
  const filter = el("select", { onchange, ariaLabel: "Show", hidden: tags.length < 2 },
    new Option(`all (${items.length})`, ""), tags.map((tag) => new Option(`${tag} (${count(tag)})`, tag)));
  const close = el("button", { onclick: () => dialog.close() }, "Close");
  dialog.replaceChildren(
    el("header", {}, close, el("h2", {}, title), styled("p", "note", subtitle), filter), ...preface, list);
  dialog.showModal();
  dialog.scrollTop = 0;
}

function verdictView(judgment, citations) {
  const warnings = [
    judgment.unsupported && "This pass has no citation that holds.",
    judgment.corrected_from && `Set by a review; the judge said ${judgment.corrected_from}.`,
    judgment.escalated && "Decided by the stronger model.",
    judgment.agreement !== null && judgment.agreement < 1 &&
      `${Math.round(judgment.agreement * 100)}% of the votes agree.`,
  ];
  return [
    judgment.reasoning && styled("p", "note", el("b", {}, "Judge: "), judgment.reasoning),
    ...warnings.filter(Boolean).map((text) => styled("p", "warning", text)),
    ...citations.flatMap((c) => [
      c.holds ? styled("p", "note", el("code", {}, `${c.path}:${c.start_line}–${c.end_line}`))
        : styled("p", "warning", `Not found in ${c.path}:`),
      el("pre", {}, c.quote),
    ]),
  ];
}

async function openScore(paper, rubric, score) {
  const data = await details(paper);
  const wanted = { rubric_id: rubric.rubric_id, candidate: score.candidate };
  const [judgments, citations] = [data.judgments, data.citations].map((rows) => byCriterion(rows, wanted));
  const view = criterionViews(data, rubric.rubric_id);
  const items = data.criteria.filter((c) => c.rubric_id === rubric.rubric_id).flatMap(({ criterion_id: id }) =>
    judgments(id).map((judgment) => item(judgment.verdict, [view(id), verdictView(judgment, citations(id))])));
  openDialog(`${score.candidate}: ${fixed(score.score, 3)}`,
    `${paper.paper} · ${rubricName(rubric)} · ${judged(score)} · judge: ${score.judge}`,
    rubric.n_criteria ? [] : [el("p", {}, "This baseline rates the whole repository, with no criteria.")], items);
}

async function openRubric(paper, rubric) {
  const data = await details(paper);
  const own = (rows) => rows.filter((row) => row.rubric_id === rubric.rubric_id);
  const view = criterionViews(data, rubric.rubric_id);
  const preface = own(data.lint_findings).filter((finding) => finding.criterion_id === null)
    .map((finding) => styled("p", "warning", finding.message));
  const reference = paper.rubrics.find((other) => other.origin === "reference");
  const compared = own(data.matches).length > 0;
  if (compared) {
    preface.push(styled("div", "item pair", el("span"), el("b", {}, "This rubric"), el("b", {}, "The reference")));
  }
  const items = compared ? sideBySide(data, rubric, reference, view)
    : own(data.criteria).map((c) => item(c.category, [view(c.criterion_id)]));
  openDialog(rubricName(rubric), `${paper.paper} · ${rubric.n_criteria} criteria`, preface, items);
}

// Each pair with the criteria that join it, then those that match nothing.
function sideBySide(data, { rubric_id }, reference, view) {
  const theirs = criterionViews(data, reference.rubric_id);
  const matches = (side, owner) => {
    const find = byCriterion(data.matches, { rubric_id, side });
    return data.criteria.filter((c) => c.rubric_id === owner).flatMap((c) => find(c.criterion_id));
  };
  const pair = (match, left, right) => item(match.label,
    match.label === "missed" ? [] : [view(left)],
    match.label === "extra" ? [] : [theirs(right), match.label !== "missed" &&
      styled("p", "note", `Cosine ${match.similarity.toFixed(2)}`)]);
  const [ours, references] = [matches("rubric", rubric_id), matches("reference", reference.rubric_id)];
  const ofOurs = (match) => pair(match, match.criterion_id, match.counterpart_id);
  const ofTheirs = (match) => pair(match, match.counterpart_id, match.criterion_id);
  const joining = (side, label, id) => side.filter((m) => !m.paired && m.label === label && m.counterpart_id === id);
  return [
    ...ours.filter((match) => match.paired).flatMap((match) => [
      ofOurs(match),
      ...joining(ours, "split", match.counterpart_id).map(ofOurs),
      ...joining(references, "merged", match.criterion_id).map(ofTheirs),
    ]),
    ...ours.filter((match) => match.label === "extra").map(ofOurs),
    ...references.filter((match) => match.label === "missed").map(ofTheirs),
  ];
}

function scoreCell(paper, rubric, candidate) {
  const score = rubric.scores.find((other) => other.candidate === candidate);
  if (!score) return styled("td", "n", "–");
  const button = el("button", { className: "score", onclick: () => openScore(paper, rubric, score) },
    fixed(score.score, 3), el("small", {}, judged(score)));
  button.style.background = `rgba(37, 99, 168, ${0.04 + 0.26 * score.score})`;
  return styled("td", "n", button);
}

function matrix(paper, arm) {
  const rubrics = paper.rubrics.filter((r) => !arm || armName(r) === arm || r.origin === "reference");
  const candidates = [...new Set(rubrics.flatMap((r) => r.scores.map((score) => score.candidate)))];
  const row = (rubric) => el("tr", {},
    el("td", {}, el("button", { className: "link", onclick: () => openRubric(paper, rubric) }, rubricName(rubric)),
      el("small", {}, `${rubric.n_criteria} criteria`, rubric.excluded_reason && `; left out: ${rubric.excluded_reason}`)),
    styled("td", "n", fixed(rubric.value, 2), el("small", {}, rubric.undefined_reason)),
    candidates.map((candidate) => scoreCell(paper, rubric, candidate)));
  const head = el("tr", {}, el("th", {}, "Rubric"),
    [byId("scores").dataset.metric, ...candidates].map((name) => styled("th", "n", name)));
  return el("div", {}, el("h3", {}, paper.title, " ", el("small", {}, paper.paper)),
    styled("div", "scroll", el("table", {}, head, rubrics.map(row))));
}

function showScores() {
  const chosen = papers.filter(({ paper }) => [paper, ""].includes(byId("paper").value));
  byId("matrices").replaceChildren(...chosen.slice(0, MOST_PAPERS_SHOWN).map((p) => matrix(p, byId("arm").value)),
    chosen.length > MOST_PAPERS_SHOWN ? `The first ${MOST_PAPERS_SHOWN} papers; choose any other above.` : "");
}

byId("paper").append(...papers.map(({ paper }) => new Option(paper, paper)), new Option("All papers", ""));
byId("arm").append(new Option("All settings", ""),
  ...[...new Set(papers.flatMap((paper) => paper.rubrics.map(armName)))].map((name) => new Option(name, name)));
byId("paper").onchange = byId("arm").onchange = showScores;
for (const link of document.querySelectorAll("a[data-arm]")) {
  link.onclick = () => {
    byId("paper").value = link.dataset.paper;
    byId("arm").value = link.dataset.arm;
    showScores();
  };
}
showScores();
