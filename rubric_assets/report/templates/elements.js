"use strict";
// Text from papers, repositories and models only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);

function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

const styled = (tag, className, ...children) => el(tag, { className }, ...children);
const tag = (name) => styled("span", `tag is-${name.replace(/\W/g, "_")}`, name.replaceAll("_", " "));
const fixed = (value, digits) => (value === null ? "–" : value.toFixed(digits));
const percent = (share) => `${(share * 100).toFixed(Math.abs(share) < 0.01 && share ? 2 : 1)}%`;
const total = (entries) => entries.reduce((sum, entry) => sum + entry.weight, 0);
const armName = (r) => (r.model === "none" ? r.setting : `${r.setting} · ${r.model}`);
const rubricName = (r) => armName(r) + (r.repeat ? ` (repeat ${r.repeat})` : "") + (r.rubric_id.match(/@v\d+$/) ?? "");

// A place is {paper, setting, rubric, candidate, criterion, ...}, and lives in the address.
const here = () => Object.fromEntries(new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : ""));
const addressOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null))}`;

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) (groups.get(key(row)) ?? groups.set(key(row), []).get(key(row))).push(row);
  return groups;
}

// Rows whose columns have the wanted values, looked up by criterion.
function byCriterion(rows, wanted) {
  const kept = rows.filter((row) => Object.entries(wanted).every(([key, v]) => row[key] === v));
  const groups = groupBy(kept, (row) => row.criterion_id);
  return (id) => groups.get(id) ?? [];
}
