// A list of criteria that stays short: grouped by branch, sorted, searched and drawn when opened.
// An entry is {id, label, weight, branches: [{id, text}], text, draw()}.
const MOST_UNFOLDED = 30;
const LOSSES = ["missed", "merged", "fail", "penalty", "error"];
const ORDERS = {
  weight: ["Heaviest first", total],
  loss: ["Most weight lost first", (entries) => total(entries.filter((entry) => LOSSES.includes(entry.label)))],
  position: ["In the rubric's order", () => 0],
};

function weightBar(entries) {
  const bar = styled("span", "bar");
  for (const [label, own] of [...groupBy(entries, (entry) => entry.label)].sort()) {
    bar.appendChild(styled("span", tag(label).classList[1])).style.flexGrow = 1000 * total(own) / total(entries);
  }
  return bar;
}

function branchView(entries, depth, view) {
  const losses = [...groupBy(entries, (entry) => entry.label)].filter(([label]) => LOSSES.includes(label)).sort();
  const facts = [`${entries.length} criteria`, total(entries) > 0 && `${percent(total(entries))} of the weight`,
    ...losses.map(([label, own]) => `${percent(total(own))} ${label}`)];
  const node = styled("details", "branch", el("summary", {}, entries[0].branches[depth].text,
    el("small", {}, total(entries) > 0 && weightBar(entries), facts.filter(Boolean).join(" · "))));
  const fill = () => node.children.length === 1 && node.append(levelView(entries, depth + 1, view));
  node.addEventListener("toggle", fill);
  if (entries.some((entry) => entry.id === view.wanted)) {
    fill();
    node.open = true;
  }
  return node;
}

function itemView(entry, view) {
  const columns = entry.draw();
  return styled("div", `item${columns.length > 1 ? " pair" : ""}${entry.id === view.wanted ? " wanted" : ""}`,
    el("div", {}, tag(entry.label), " ",
      el("a", { className: "anchor", href: addressOf({ ...here(), criterion: entry.id }), ariaLabel: "Link to this criterion" }, "#")),
    columns.map((parts) => el("div", {}, ...parts)));
}

function levelView(entries, depth, view) {
  const parts = view.flat ? entries.map((entry) => [entry])
    : [...groupBy(entries, (entry) => entry.branches[depth]?.id ?? entry).values()];
  if (parts.length === 1 && entries.length > 1) return levelView(entries, depth + 1, view);
  parts.sort((a, b) => view.size(b) - view.size(a));
  const level = el("div");
  const more = el("button", { className: "more", onclick: () => extend(MOST_UNFOLDED * 3) });
  function extend(count) {
    more.before(...parts.splice(0, count).map((part) => (part.length > 1 ? branchView(part, depth, view) : itemView(part[0], view))));
    Object.assign(more, { hidden: !parts.length, textContent: `${parts.length} more` });
  }
  level.append(more);
  extend(Math.max(MOST_UNFOLDED, 1 + parts.findIndex((part) => part.some((entry) => entry.id === view.wanted))));
  return level;
}

// Gives the controls and the list. What the controls hold goes into the address too.
function criteriaList(entries) {
  const place = here();
  const list = el("div");
  const labels = [...groupBy(entries, (entry) => entry.label)];
  const search = el("input", { type: "search", placeholder: "Search", ariaLabel: "Search", value: place.search ?? "" });
  const show = el("select", { ariaLabel: "Show", hidden: labels.length < 2 }, new Option(`all (${entries.length})`, ""),
    labels.map(([label, own]) => new Option(`${label} (${own.length})`, label, false, label === place.show)));
  const sort = el("select", { ariaLabel: "Sort" },
    Object.entries(ORDERS).map(([key, [title]]) => new Option(title, key, false, key === place.sort)));
  function redraw() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = (text) => words.every((word) => text.includes(word));
    const kept = entries.filter((entry) => [entry.label, ""].includes(show.value) &&
      found([entry.text, ...entry.branches.map((branch) => branch.text)].join(" ").toLowerCase()));
    const view = { flat: kept.length <= MOST_UNFOLDED, size: ORDERS[sort.value][1], wanted: here().criterion };
    list.replaceChildren(
      kept.length < entries.length ? styled("p", "note found", `${kept.length} of ${entries.length} criteria, with ${percent(total(kept))} of the weight.`) : "",
      levelView(kept, 0, view));
  }
  search.oninput = show.onchange = sort.onchange = () => {
    history.replaceState(null, "", addressOf({ ...here(), search: search.value || null, show: show.value || null, sort: sort.value }));
    redraw();
  };
  redraw();
  return [styled("div", "controls", search, show, sort), list];
}
