// Draws a statement from plain data. Only `findings` is required; see statement.py for the rest.
// The rules for groups, labels and order are those of outline.py, and a test holds them equal.
function renderStatement(root, data, options = {}) {
  const words = STATEMENT_WORDING;
  const href = options.href ?? ((id) => `#${encodeURIComponent(id)}`);
  const CLAIMS = ["differs", "absent", "unscored", "fail"];
  const FOLDED = ["absent", "not_shown", "met", "error"];
  const EFFECTS = ["major", "moderate", "minor"];
  const MOST_LEADING = 5;
  const FIRST_ABSENT = 2;
  const MOST_UNFOLDED = 40;
  const findings = [...data.findings].sort((a, b) => Math.abs(b.share) - Math.abs(a.share));
  const entries = [...findings, ...(data.unscored ?? [])];
  const drawn = new Map();

  function el(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const node = document.createElement(tag);
    if (classes.length) node.className = classes.join(" ");
    node.append(...children.flat(2).filter(Boolean));
    return node;
  }
  const link = (address, text) => Object.assign(el("a", text), { href: address });
  const outward = (url, text) =>
    /^https:\/\//.test(url ?? "") ? Object.assign(link(url, text), { rel: "noreferrer" }) : text;
  const sum = (items) => items.reduce((total, item) => total + item.share, 0);
  const dotted = (parts) => parts.filter(Boolean).flatMap((part, n) => (n ? [" · ", part] : [part]));

  function inward(id, text) {
    const anchor = link(href(id), text);
    anchor.addEventListener("click", () => show(id));
    return anchor;
  }

  function percent(share) {
    const whole = Math.floor(Math.abs(share) * 100 + 0.5);
    if (whole === 0 && share) return "<1%";
    return whole === 100 && Math.abs(share) < 1 - 1e-9 ? ">99%" : `${whole}%`;
  }

  function groupOf(entry) {
    const outcome = entry.check?.outcome;
    if (entry.verdict === "error") return "error";
    if (entry.share < 0) return entry.verdict === "pass" ? "penalty" : "met";
    if (entry.verdict === "pass") return "met";
    if (outcome !== "upheld" && (outcome || entry.doubtful)) return "doubt";
    return entry.verdict ? entry.finding || "fail" : "unscored";
  }

  function standingOf(entry) {
    if (entry.check) return entry.verdict === "pass" ? "overturned" : entry.check.outcome;
    if (entry.doubtful) return "doubtful";
    return CLAIMS.includes(groupOf(entry)) ? "unchecked" : null;
  }

  function tag(entry) {
    const penalty = entry.share < 0 && entry.verdict !== "error";
    const label = words.labels[penalty ? `penalty_${entry.verdict}` : entry.finding || entry.verdict];
    const group = groupOf(entry);
    return el(`span.label.is-${group}`, group === "doubt" ? `${label}?` : label);
  }

  function standing(entry) {
    const key = standingOf(entry);
    return key && el(key === "upheld" ? "span" : "span.caution", words.standing[key]);
  }

  const isCause = (entry) => CLAIMS.includes(groupOf(entry)) && !entry.check?.same_as;
  const headline = (entry) => (entry.check?.outcome === "upheld" && entry.check.summary) || entry.text;

  function header() {
    const { name, url, commit, modified } = data.repository ?? {};
    return el("header",
      el("p.asks", words.heading),
      el("h1", data.paper?.title),
      el("p.against", "against ", el("b", outward(url, name)),
        commit && [" at commit ", Object.assign(el("code", commit.slice(0, 12)), { title: commit })],
        modified && ", with uncommitted changes"),
      el("p.aside", options.disclaimer ?? words.disclaimer, " ",
        data.model && `Model: ${data.model}. `, data.date && el("span.count", data.date)));
  }

  function meter(category) {
    const own = findings.filter((entry) => entry.category === category && entry.share > 0);
    if (!own.length) return null;
    const [label, meaning] = Object.hasOwn(words.progress, category) ? words.progress[category] : [category];
    const met = own.filter((entry) => entry.verdict === "pass");
    const bar = el("div.bar");
    const counts = [];
    for (const group of ["met", "differs", "fail", "doubt", "error", "absent", "not_shown"]) {
      const part = own.filter((entry) => groupOf(entry) === group);
      if (!part.length) continue;
      bar.appendChild(el(`span.is-${group}`)).style.width = `${(100 * sum(part)) / sum(own)}%`;
      const name = group === "doubt" ? "in doubt" : words.labels[group].toLowerCase();
      counts.push(el("span.count", el(`i.is-${group}`), `${name}: ${part.length}`), " ");
    }
    const judged = own.some((entry) => entry.verdict !== "error");
    return el("div.meter",
      el("p", el("strong", judged ? percent(sum(met) / sum(own)) : "–"), " ", el("b", label)),
      bar, el("p.aside", meaning), el("p.aside", counts));
  }

  function answer() {
    const categories = new Set([...Object.keys(words.progress), ...findings.map((entry) => entry.category)]);
    const whole = findings.reduce((total, entry) => total + Math.abs(entry.share), 0);
    const unjudged = findings.reduce((total, e) => total + (e.verdict === "error" ? Math.abs(e.share) : 0), 0);
    const effect = (entry) => (entry.check ? EFFECTS.indexOf(entry.check.effect) : EFFECTS.length);
    const ranked = entries
      .filter(isCause)
      .sort((a, b) => effect(a) - effect(b) || (a.finding === "absent") - (b.finding === "absent"));
    const later = new Set(ranked.filter((entry) => entry.finding === "absent").slice(FIRST_ABSENT));
    const leading = ranked.sort((a, b) => later.has(a) - later.has(b)).slice(0, MOST_LEADING);
    return [
      el("div.meters", [...categories].map(meter)),
      el("p.aside", words.score, " ", el("b.overall", data.score == null ? "none" : percent(data.score)), ". ",
        unjudged > 0 && el("b.caution", `${percent(unjudged / whole)} ${options.unjudged ?? words.unjudged}`)),
      el("h2", words.leading),
      leading.length
        ? el("ol.leading", leading.map((entry) =>
          el("li", tag(entry), " ", inward(entry.id, headline(entry)), " ", el("small", standing(entry)))))
        : el("p", words.no_leading),
    ];
  }

  const quoted = (quote, place) =>
    el("figure", el("figcaption", dotted(["The paper", place])), el("blockquote", quote));

  // Citations whose surroundings touch are shown as one excerpt.
  function excerpts(citations) {
    const touch = (a, b) => a.lines?.length && b.lines?.length && a.path === b.path &&
      a.first_line <= b.first_line + b.lines.length && b.first_line <= a.first_line + a.lines.length;
    const groups = [];
    for (const cited of citations) {
      const near = groups.find((group) => group.some((other) => touch(cited, other)));
      if (near) near.push(cited);
      else groups.push([cited]);
    }
    return groups.map(code);
  }

  function code(near) {
    const [{ holds, path, quote }] = near;
    if (!holds) return el("p.caution", `${words.misquoted}: ${path}, “${quote}”`);
    const marks = (cited, number) => cited.start_line <= number && number <= cited.end_line;
    const texts = new Map();
    for (const cited of near) {
      cited.lines?.forEach((text, offset) => {
        const number = cited.first_line + offset;
        if (!texts.has(number) || marks(cited, number)) texts.set(number, text);
      });
    }
    const lines = [...texts].sort(([a], [b]) => a - b).map(([number, text]) =>
      el(near.some((cited) => marks(cited, number)) ? "span.line.cited" : "span.line",
        el("i", `${number}`), el("span", text || " ")));
    const places = near.map(({ url, start_line: start, end_line: end }, n) =>
      [n > 0 && ", ", outward(url, `${n ? "" : `${path}:`}${start}${end > start ? `–${end}` : ""}`)]);
    return el("figure",
      el("figcaption", "The repository · ", places),
      el("pre", lines.length ? lines : el("span.line.cited.bare", quote)));
  }

  function body(entry) {
    const criterion = [...(entry.context ?? []), entry.text].join(" › ");
    return el("div.body",
      entry.verdict && criterion !== headline(entry) && el("p", el("b", "Criterion. "), criterion),
      el("div.sides", entry.quote && el("div", quoted(entry.quote, entry.place)),
        entry.citations?.length > 0 && el("div", excerpts(entry.citations))),
      entry.reasoning && el("p", el("b", "Why. "), entry.reasoning),
      entry.check && el("p", el("b", "Second check. "), entry.check.reasoning),
      options.more?.(entry));
  }

  function item(entry, open) {
    const cause = entry.check?.same_as;
    const facts = dotted([
      inward(entry.id, `#${entry.id.slice(0, 12)}`),
      entry.share ? `${percent(entry.share)} of the score` : null,
      standing(entry),
      cause && el("span", "Same cause as ", inward(cause, `#${cause.slice(0, 12)}`)),
    ]);
    const node = el("details.finding",
      el("summary", tag(entry), " ", el("span.headline", headline(entry)), el("small", facts)));
    // A rubric may have thousands of criteria, and few of them are ever opened.
    const fill = () => node.children.length === 1 && node.append(body(entry));
    node.addEventListener("toggle", fill);
    drawn.set(entry.id, { node, fill });
    if (open) fill();
    return Object.assign(node, { open });
  }

  function group([key, [title, meaning]]) {
    const own = entries.filter((entry) => groupOf(entry) === key);
    if (!own.length) return null;
    const items = own.map((entry, n) => item(entry, !FOLDED.includes(key) && !entry.check?.same_as && n < MOST_UNFOLDED));
    return el(`section.of-${key}`, el("h2", `${title} (${own.length})`), meaning && el("p.aside", meaning), items);
  }

  function closing() {
    const notes = data.notes ?? [];
    const clashes = notes.filter((note) => note.kind === "contradiction");
    const list = (texts) => el("ul", texts.map((text) => el("li", text)));
    const folded = (title, texts) =>
      texts.length > 0 && el("details.list", el("summary", `${title} (${texts.length})`), list(texts));
    const limits = [
      data.limits?.length > 0 && list(data.limits),
      folded(words.set_aside, notes.filter((note) => note.kind !== "contradiction").map((note) => note.text)),
      folded(words.skipped, (data.skipped ?? []).map((file) => `${file.path}: ${file.reason}`)),
    ].filter(Boolean);
    return [
      clashes.length > 0 && el("section", el("h2", words.contradictions), el("p.aside", words.not_graded),
        clashes.map((note) => el("div.clash", el("p", note.text),
          el("div.sides.even", quoted(note.quote, note.place), quoted(note.other_quote, note.other_place))))),
      limits.length > 0 && el("section", el("h2", words.limits), limits),
      data.colophon && el("p.aside.colophon", data.colophon),
    ];
  }

  function unfold(id) {
    const { node, fill } = drawn.get(id);
    fill();
    return Object.assign(node, { open: true });
  }

  function show(id) {
    if (!drawn.has(id)) return;
    root.querySelector(".shown")?.classList.remove("shown");
    const node = unfold(id);
    node.classList.add("shown");
    node.scrollIntoView();
  }

  const page = el("div.statement", header(), answer(), Object.entries(words.groups).map(group), closing());
  root.replaceChildren(page);
  // Paper cannot be unfolded.
  addEventListener("beforeprint", () => {
    if (page.isConnected) entries.filter(isCause).forEach((entry) => unfold(entry.id));
    for (const list of page.querySelectorAll("details.list")) list.open = true;
  });
  if (options.open != null) show(options.open);
  return { show };
}
