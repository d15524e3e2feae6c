// What opens behind a score or a rubric.
const unpacked = new Map();

function details(paper) {
  if (!unpacked.has(paper)) {
    const packed = atob(byId(`details-${papers.indexOf(paper)}`).textContent);
    const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
    unpacked.set(paper, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(paper);
}

// A rubric's criteria as entries of a list. With `judged`, shares are of what was judged.
function entriesOf(data, { rubric_id, scale }, judged = false) {
  const [findings, sources] = [data.lint_findings, data.criterion_sources].map((rows) => byCriterion(rows, { rubric_id }));
  const codeShares = new Map(judged ? data.code_shares[rubric_id] : []);
  const criteria = data.criteria.filter((c) => c.rubric_id === rubric_id && (!codeShares.size || codeShares.has(c.criterion_id)))
    .map((c) => ({ ...c, share: codeShares.get(c.criterion_id) ?? c.share }));
  const whole = criteria.reduce((sum, c) => sum + Math.abs(c.share), 0);
  const view = (c) => [
    c.ancestors.length > 1 && styled("p", "note", `Under: ${c.ancestors.at(-1).text}`),
    styled("p", "criterion", c.text),
    styled("p", "note", [c.category + (c.category_inferred ? " (inferred)" : ""), scale === "importance" && `importance ${c.importance}`,
      `${percent(c.share)} of the ${codeShares.size ? "code-only " : ""}score${c.share < 0 ? " (a penalty)" : ""}`].filter(Boolean).join(" · ")),
    ...findings(c.criterion_id).map((finding) => styled("p", "warning", finding.message)),
    ...(c.quote ? [{ heading: c.place, passage: c.quote }] : sources(c.criterion_id)).map((source) => styled("details", "note",
      el("summary", {}, c.quote ? "The paper's words" : "Closest passage of the paper", source.heading && `: ${source.heading}`),
      el("pre", {}, source.passage))),
  ];
  return criteria.map((c) => ({
    ...c, id: c.criterion_id, label: c.category, weight: Math.abs(c.share) / whole, draw: () => [view(c)],
    branches: c.ancestors.length ? c.ancestors : [{ id: c.category, text: c.category }],
  }));
}

function verdictView(judgment, citations) {
  const warnings = [
    judgment.doubtful && "The judge is unsure.",
    judgment.unsupported && "This pass has no citation that holds.",
    judgment.corrected_from && `Set by a review; the judge said ${judgment.corrected_from}.`,
    judgment.escalated && "Decided by the stronger model.",
    judgment.agreement !== null && judgment.agreement < 1 && `${Math.round(judgment.agreement * 100)}% of the votes agree.`,
  ];
  return [
    judgment.reasoning && styled("p", "note",
      el("b", {}, judgment.finding ? `Judge (${judgment.finding.replace("_", " ")}): ` : "Judge: "), judgment.reasoning),
    ...warnings.filter(Boolean).map((text) => styled("p", "warning", text)),
    ...citations.flatMap((c) => [
      c.holds ? styled("p", "note", el("code", {}, `${c.path}:${c.start_line}–${c.end_line}`))
        : styled("p", "warning", `Not found in ${c.path}:`),
      el("pre", {}, c.quote),
    ]),
  ];
}

function totals(entries, meanings) {
  const parts = [...groupBy(entries, (entry) => entry.label)].filter(([, own]) => total(own) > 0).sort();
  return styled("div", "totals", weightBar(entries), parts.map(([label, own]) =>
    el("p", {}, tag(label), " ", el("b", {}, percent(total(own))), ` ${meanings[label] ?? "of the weight"} (${own.length})`)));
}

const judgedShare = (score) => `${Math.floor(score.judged_share * 100 + 1e-9)}% judged`;
const possible = (score) => `${fixed(score.lowest, 2)} to ${fixed(score.highest, 2)}`;

const otherView = (paper, rubric, { candidate }, as, text) =>
  styled("p", "other-view", el("a", { href: addressOf({ paper: paper.paper, rubric: rubric.rubric_id, candidate, as }) }, text));

// A penalty passes when the candidate commits the fault.
const verdictLabel = ({ share }, { verdict }) => (share < 0 && { pass: "penalty", fail: "avoided" }[verdict]) || verdict;

function scoreDetails(data, paper, rubric, score) {
  const wanted = { rubric_id: rubric.rubric_id, candidate: score.candidate };
  const [judgments, citations] = [data.judgments, data.citations].map((rows) => byCriterion(rows, wanted));
  const entries = entriesOf(data, rubric, true).flatMap((entry) => judgments(entry.id).map((judgment) => ({
    ...entry, label: verdictLabel(entry, judgment), judgment, citations: citations(entry.id),
    draw: () => [[...entry.draw()[0], ...verdictView(judgment, citations(entry.id))]],
  })));
  const preface = rubric.n_criteria ? [
    score.judged_share < 1 && styled("p", "warning", `With every verdict, the score would lie from ${possible(score)}.`,
      !score.ranked && " It is not ranked."),
    totals(entries, { error: "of the weight has no verdict" }),
    otherView(paper, rubric, score, "statement", "Read it as a statement: where the repository differs from the paper"),
  ] : [
    el("p", {}, "This baseline rates the whole repository, with no criteria."),
    score.reasoning && styled("p", "reasons", el("b", {}, "Judge: "), score.reasoning),
  ];
  return {
    title: `${score.candidate}: ${fixed(score.score, 3)}`, preface, entries,
    subtitle: `${paper.paper} · ${rubricName(rubric)} · ${judgedShare(score)}. ${byId("scores").dataset.scoring}`,
  };
}

function statementDetails(data, paper, rubric, score) {
  const { entries, ...heading } = scoreDetails(data, paper, rubric, score);
  const findings = entries.map(({ judgment, ...entry }) => ({
    ...entry, ...judgment, doubtful: judgment.doubtful || judgment.unsupported,
    context: entry.ancestors.slice(1).map((branch) => branch.text),
  }));
  const { errors, weakJudge } = byId("scores").dataset;
  const page = el("div");
  renderStatement(page, {
    paper, findings, repository: { name: score.candidate }, model: score.judge, score: score.score,
    notes: data.rubric_notes.filter((note) => note.rubric_id === rubric.rubric_id),
  }, {
    href: (criterion) => addressOf({ ...here(), criterion }), open: here().criterion,
    disclaimer: weakJudge === undefined ? null : "These verdicts rest on the similarity of texts alone, a weak baseline.",
    unjudged: errors === "exclude" ? "of the weight could not be judged, and is left out of the score." : null,
  });
  return { ...heading, preface: [otherView(paper, rubric, score, null, "See it criterion by criterion"), page], entries: [] };
}

function rubricDetails(data, paper, rubric, as) {
  const own = (rows) => rows.filter((row) => row.rubric_id === rubric.rubric_id);
  const preface = own(data.lint_findings).filter((finding) => finding.criterion_id === null)
    .map((finding) => styled("p", "warning", finding.message));
  let entries = entriesOf(data, rubric);
  const reference = paper.rubrics.find((other) => other.origin === "reference");
  const readings = own(data.coverage);
  if (readings.length && as !== "cosines") {
    entries = asRead(readings, entries, entriesOf(data, reference));
    const asked = readings.filter((reading) => reading.side === "reference");
    preface.push(totals(entries, {
      covered: "of the reference's weight: a breach would be noticed, as a model reads the two",
      missed: "would not",
    }), asked.some((reading) => reading.draws) && styled("p", "note",
      `A sample of ${asked.length} of its ${reference.n_criteria} criteria, drawn by weight. Each counts for the weight that it stands for.`),
    otherView(paper, rubric, {}, "cosines", "See every criterion, matched by wording"));
  } else if (own(data.matches).length) {
    entries = sideBySide(own(data.matches), entries, entriesOf(data, reference));
    preface.push(totals(entries, {
      matched: "of the reference's weight has a criterion of its own",
      split: "has several",
      merged: "only resembles a criterion that already stands for another, and may be missed",
      missed: "resembles no criterion",
    }), readings.length > 0 && otherView(paper, rubric, {}, null, "See what a model read in the two"));
  }
  return { title: rubricName(rubric), subtitle: `${paper.paper} · ${rubric.n_criteria} criteria`, preface, entries };
}

// An entry for each criterion of the reference, then one for each of ours that matches none.
function sideBySide(matches, ours, theirs) {
  const [ourMatch, theirMatch] = ["rubric", "reference"].map((side) => byCriterion(matches, { side }));
  const ourEntry = new Map(ours.map((entry) => [entry.id, entry]));
  const joined = (side) => groupBy(matches.filter((m) => m.side === side && !m.paired && !["missed", "extra"].includes(m.label)), (m) => m.counterpart_id);
  const [splitFrom, mergedInto] = [joined("rubric"), joined("reference")];
  const beside = theirs.flatMap((entry) => theirMatch(entry.id).map((match) => {
    const others = (splitFrom.get(entry.id) ?? []).map((m) => m.criterion_id);
    const counterparts = match.label === "missed" ? [] : [match.counterpart_id, ...others].map((id) => ourEntry.get(id));
    const label = match.paired ? (others.length ? "split" : "matched") : match.label === "missed" ? "missed" : "merged";
    const shared = mergedInto.get(match.counterpart_id)?.length;
    const remark = label === "missed" ? `The nearest, at a cosine of ${match.similarity.toFixed(2)}: ${ourEntry.get(match.counterpart_id).text}`
      : `Cosine ${match.similarity.toFixed(2)}${shared ? `. This one criterion stands for ${shared + 1} of the reference's.` : ""}`;
    return {
      ...entry, label, text: [entry, ...counterparts].map(({ text }) => text).join(" "),
      draw: () => [
        [styled("p", "side", "Reference"), ...entry.draw()[0]],
        [styled("p", "side", "This rubric"), ...counterparts.flatMap((other) => other.draw()[0]), styled("p", "note", remark)],
      ],
    };
  }));
  return [...beside, ...extras(ours.filter((entry) => ourMatch(entry.id)[0]?.label === "extra"), theirs)];
}

// The same for the criteria that a model was asked about.
function asRead(readings, ours, theirs) {
  const [ourReading, theirReading] = ["rubric", "reference"].map((side) => byCriterion(readings, { side }));
  const reason = ({ reasoning }) => styled("p", "note", el("b", {}, "Model: "), reasoning);
  const beside = theirs.flatMap((entry) => theirReading(entry.id).map((reading) => {
    const counterparts = ours.filter((other) => reading.counterpart_ids.includes(other.id));
    return {
      ...entry, label: reading.noticed ? "covered" : "missed", weight: reading.stands_for,
      text: [entry, ...counterparts].map(({ text }) => text).join(" "),
      draw: () => [
        [styled("p", "side", "Reference"), ...entry.draw()[0]],
        [styled("p", "side", "This rubric"), ...counterparts.flatMap((other) => other.draw()[0]), reason(reading)],
      ],
    };
  }));
  const unsupported = ours.flatMap((entry) => ourReading(entry.id).filter((reading) => !reading.noticed)
    .map((reading) => ({ ...entry, draw: () => [[...entry.draw()[0], reason(reading)]] })));
  return [...beside, ...extras(unsupported, theirs)];
}

function extras(ours, theirs) {
  const root = theirs[0].branches.length > 1 ? [theirs[0].branches[0]] : [];
  return ours.map((entry) => ({
    ...entry, id: `extra:${entry.id}`, label: "extra", weight: 0,
    branches: [...root, { id: "extra:", text: "Only in this rubric" }],
    draw: () => [[], [styled("p", "side", "This rubric"), ...entry.draw()[0]]],
  }));
}
