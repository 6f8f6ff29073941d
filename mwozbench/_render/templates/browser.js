// The dialogue browser. Only the dialogues in view are put on the page.
const {gold, systems, metrics} = JSON.parse(document.getElementById("data").textContent);
const PAGE = 100;
const byId = id => document.getElementById(id);
const chosen = id => byId(id).value;
const searchable = new Map();
let matches = [], listed = 0, current = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function offer(id, options) {
  const before = chosen(id);
  byId(id).replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => String(value) === before)) byId(id).value = before;
}

const shown = () => [...new Set([systems[chosen("first")], systems[chosen("second")]])].filter(Boolean);

// True, false, or undefined where the system was not scored on it.
function passed(system, id, metric = chosen("metric")) {
  const found = system.dialogues[id];
  if (metric === "jga") return "turns" in found ? found.joint_turns === found.turns : undefined;
  return metric in found ? found[metric] === 1 : undefined;
}

function textOf(system, id) {
  const key = `${systems.indexOf(system)} ${id}`;
  if (!searchable.has(key)) {
    const responses = system.dialogues[id].log.map(turn => turn.response || "");
    searchable.set(key, [id, ...gold[id].users, ...gold[id].references, ...responses].join("\n").toLowerCase());
  }
  return searchable.get(key);
}

function refreshChoices() {
  const [a, b] = shown();
  offer("outcome", [["", "any"], ...(b
    ? [["10", `${a.name} wins, ${b.name} loses`], ["01", `${b.name} wins, ${a.name} loses`],
       ["00", "both fail"], ["11", "both pass"]]
    : [["0", "fails"], ["1", "passes"]])]);
  const causes = new Set(shown().flatMap(system => Object.values(system.dialogues).flatMap(d => d.causes || [])));
  offer("cause", [["", "any"], ...[...causes].sort().map(cause => [cause, cause])]);
}

function filter() {
  const sides = shown(), words = chosen("search").toLowerCase().replace(/\.json\b/g, "").split(/\s+/).filter(Boolean);
  const [outcome, domain, cause] = ["outcome", "domain", "cause"].map(chosen);
  matches = Object.keys(gold).filter(id =>
    (!outcome || sides.map(system => Number(passed(system, id))).join("") === outcome)
    && (!domain || domain in gold[id].goal)
    && (!cause || sides.some(system => (system.dialogues[id].causes || []).includes(cause)))
    && words.every(word => sides.some(system => textOf(system, id).includes(word))));
  byId("count").textContent = `${matches.length} of ${Object.keys(gold).length} dialogues`;
  byId("list").replaceChildren();
  listed = 0;
  listMore();
  show(matches.includes(current) ? current : matches[0]);
}

function mark(result, text = "") {
  if (result === undefined) return text ? null : "- ";
  return element("span", `${text ? "tag " : ""}${result ? "passed" : "failed"}`, `${result ? "✓" : "✗"} ${text}`);
}

function listMore() {
  for (const id of matches.slice(listed, listed += PAGE)) {
    const link = element("a", "", id, element("span", "", ...shown().map(system => mark(passed(system, id)))));
    link.href = `#dialogue=${encodeURIComponent(id)}`;
    link.dataset.id = id;
    byId("list").append(link);
  }
  byId("more").hidden = listed >= matches.length;
}

const line = (label, text, className = "") => element("p", className, element("small", "", label), text);

function sides(content) {
  return element("div", "sides", ...shown().map(system => {
    const side = element("div", "side", ...content(system));
    side.style.borderColor = system.colour;
    return side;
  }));
}

function turnOf(turn) {
  const value = text => text || "none";
  return [
    element("p", "", turn.missing ? "(missing turn)" : turn.response),
    ...(turn.state_errors || []).map(e =>
      line("state", `${e.slot}: ${value(e.predicted)}, gold ${value(e.gold)} (${e.kind})`, "detail failed")),
    turn.active && line("active", turn.active.join(", "), "detail"),
    ...Object.entries(turn.offered || {}).map(([domain, names]) => line("offered", `${domain}: ${names}`, "detail")),
    ...Object.entries(turn.given || {}).map(([domain, items]) => line("given", `${domain}: ${items.join(", ")}`, "detail")),
  ];
}

function show(id) {
  current = id;
  for (const link of byId("list").children) link.toggleAttribute("aria-current", link.dataset.id === id);
  if (!id) return byId("dialogue").replaceChildren("No dialogue matches.");
  byId("dialogue").replaceChildren(
    element("h3", "", id),
    ...Object.entries(gold[id].goal).map(([domain, text]) => line(`${domain} goal`, text)),
    sides(system => [
      element("p", "", element("b", "", system.name)),
      element("p", "", ...metrics.flatMap(([metric, text]) => [mark(passed(system, id, metric), text), " "])),
      ...(system.dialogues[id].causes || []).map(cause => line("cause", cause, "detail")),
    ]),
    ...gold[id].users.map((user, number) => element("div", "turn",
      line(`${number} user`, element("b", "", user)),
      sides(system => turnOf(system.dialogues[id].log[number])),
      line("reference", gold[id].references[number]))));
}

function follow() {
  const id = new URLSearchParams(location.hash.slice(1)).get("dialogue");
  if (id && Object.hasOwn(gold, id)) {
    show(id);
    byId("dialogues").scrollIntoView();
  }
}

const named = systems.map((system, position) => [position, system.name]);
offer("first", named);
offer("second", [["", "nothing"], ...named]);
byId("second").value = systems.length > 1 ? "1" : "";
offer("metric", metrics);
offer("domain", [["", "any"], ...[...new Set(Object.values(gold).flatMap(d => Object.keys(d.goal)))].sort().map(d => [d, d])]);
for (const id of ["first", "second"]) byId(id).addEventListener("input", refreshChoices);
document.querySelector(".controls").addEventListener("input", filter);
byId("more").addEventListener("click", listMore);
byId("list").addEventListener("click", event => show(event.target.closest("a")?.dataset.id ?? current));
addEventListener("hashchange", follow);
refreshChoices();
filter();
follow();
