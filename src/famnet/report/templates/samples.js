// The summary page's two figures and its table. All names are set as text, never as markup.
const byId = (id) => document.getElementById(id);
const { samples, statuses, categories, families } = JSON.parse(byId("numbers").textContent);
const STATUSES = [["assigned", "#0072b2"], ["unknown", "#c9d1da"], ["invalid", "#d55e00"]];
const ROW = 22, LETTER = 6.6; // pixels
const grouped = new Intl.NumberFormat("en").format;
const sum = (values) => values.reduce((a, b) => a + b, 0);
const clipped = (text, most) => (text.length > most ? text.slice(0, most - 1) + "…" : text);
const widest = (texts) => LETTER * texts.reduce((most, text) => Math.max(most, text.length), 0);
let chosen = [], familiesShown = 20, samplesShown = 12, order = { column: 4, sign: -1 };

function shape(parent, name, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const key in attributes) element.setAttribute(key, attributes[key]);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function figure(id, width, height) {
  byId(id).replaceChildren();
  const font = { "font-family": "Arial, Helvetica, sans-serif", "font-size": 12, fill: "#1c2430" };
  return shape(byId(id), "svg", { width, height, role: "img", "aria-label": id, ...font });
}

function drawShares() {
  const names = chosen.map((k) => clipped(samples[k], 45)), left = widest(names) + 14, full = 460;
  const svg = figure("shares", left + full + 190, (chosen.length + 1) * ROW + 8);
  STATUSES.forEach(([name, fill], k) => {
    shape(svg, "rect", { x: left + 90 * k, y: 3, width: 11, height: 11, fill });
    shape(svg, "text", { x: left + 90 * k + 15, y: 13 }, name);
  });
  chosen.forEach((sample, row) => {
    const counts = statuses[sample], total = sum(counts), y = (row + 1) * ROW + 4;
    shape(svg, "text", { x: left - 8, y: y + 12, "text-anchor": "end" }, names[row]);
    let x = left;
    counts.forEach((count, k) => {
      if (!count) return;
      const width = (full * count) / total;
      const bar = shape(svg, "rect", { x, y, width, height: 16, fill: STATUSES[k][1] });
      shape(bar, "title", {}, `${grouped(count)} ${STATUSES[k][0]}`);
      x += width;
    });
    const share = `${((100 * counts[0]) / total).toFixed(1)}%, ${grouped(counts[0])} of ${grouped(total)}`;
    shape(svg, "text", { x: left + full + 8, y: y + 12 }, total ? share : "no sequences");
  });
}

function drawCategories() {
  const percent = byId("percent").checked;
  const value = (counts, k) => (percent ? (100 * counts[k]) / (statuses[k][0] || 1) : counts[k]);
  const labels = categories.map(([name, title]) => clipped(`${name} ${title}`.trim(), 62));
  const names = chosen.map((k) => clipped(samples[k], 30)), left = widest(labels) * 0.92 + 14;
  const cell = Math.max(48, Math.min(420, (930 - left) / Math.max(chosen.length, 1)));
  const slanted = widest(names) > cell - 6, top = slanted ? widest(names) * 0.72 + 20 : 22;
  const svg = figure("categories", left + cell * chosen.length + (slanted ? top : 0), top + ROW * categories.length);
  const most = Math.max(1e-9, ...categories.map(([, , counts]) => chosen.reduce((m, k) => Math.max(m, value(counts, k)), 0)));
  names.forEach((name, column) => {
    const place = `translate(${left + cell * column + (slanted ? 10 : 3)} ${top - 7})`;
    shape(svg, "text", { transform: place + (slanted ? " rotate(-45)" : "") }, name);
  });
  categories.forEach(([, , counts], row) => {
    const y = top + ROW * row;
    shape(svg, "text", { x: left - 8, y: y + 13, "text-anchor": "end" }, labels[row]);
    const bars = chosen.map((k, column) => `M${left + cell * column} ${y}h${(((cell - 4) * value(counts, k)) / most).toFixed(1)}v18H${left + cell * column}z`);
    shape(svg, "path", { d: bars.join(""), fill: "#9ccbe8" });
    chosen.forEach((k, column) => {
      const text = percent ? value(counts, k).toFixed(1) + "%" : grouped(counts[k]);
      shape(svg, "text", { x: left + cell * column + 3, y: y + 13 }, text);
    });
  });
}

// A family is [name, group, description, samples that have it, total, counts as one string].
const FIXED = ["Family", "Group", "Description", "Samples", "Total"];
const countsOf = (family) => family[FIXED.length].split(",").map(Number);

function drawFamilies() {
  const wanted = byId("family-search").value.trim().toLowerCase();
  const found = families.filter((family) => family.slice(0, 3).some((text) => text.toLowerCase().includes(wanted)));
  const cellOf = (family, column, counts) => (column < FIXED.length ? family[column] : (counts ?? countsOf(family))[column - FIXED.length]);
  const sorted = found.map((family) => [cellOf(family, order.column), family]);
  sorted.sort(([a], [b]) => order.sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b));
  const fixed = [0, 1, 2, 3, 4].filter((k) => (k < 3 ? families.some((family) => family[k]) : samples.length > 1));
  const columns = [...fixed, ...chosen.slice(0, samplesShown).map((k) => k + FIXED.length)];
  const table = byId("families");
  table.replaceChildren();
  const head = table.createTHead().insertRow(), body = table.createTBody();
  for (const column of columns) {
    const heading = head.appendChild(document.createElement("th"));
    const button = heading.appendChild(document.createElement("button"));
    button.textContent = FIXED[column] ?? samples[column - FIXED.length];
    heading.className = column < 3 ? "text" : "";
    if (column === order.column) heading.ariaSort = order.sign > 0 ? "ascending" : "descending";
    heading.onclick = () => {
      order = { column, sign: column === order.column ? -order.sign : column < 3 ? 1 : -1 };
      drawFamilies();
    };
  }
  for (const [, family] of sorted.slice(0, familiesShown)) {
    const line = body.insertRow(), counts = countsOf(family);
    for (const column of columns) {
      const cell = line.insertCell(), value = cellOf(family, column, counts);
      cell.textContent = value;
      cell.className = column < 3 ? "text" : value ? "" : "zero";
      if (column < 3) cell.title = value;
    }
  }
  byId("family-count").textContent = `${grouped(Math.min(familiesShown, found.length))} of ${grouped(found.length)} families`;
  byId("more-families").hidden = familiesShown >= found.length;
  byId("more-samples").hidden = samplesShown >= chosen.length;
}

function drawAll() {
  const wanted = byId("sample-search").value.trim().toLowerCase();
  chosen = [...samples.keys()].filter((k) => samples[k].toLowerCase().includes(wanted));
  byId("sample-count").textContent = `${grouped(chosen.length)} of ${grouped(samples.length)} samples`;
  drawShares();
  drawCategories();
  drawFamilies();
}

function svgText(id) {
  return new XMLSerializer().serializeToString(byId(id).firstChild);
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.onclick = () => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svgText(button.dataset.save)], { type: "image/svg+xml" }));
    link.download = `${button.dataset.save}.svg`;
    link.click();
  };
}
byId("sample-search").oninput = drawAll;
byId("family-search").oninput = drawFamilies;
byId("percent").onchange = byId("count").onchange = drawCategories;
byId("more-families").onclick = () => ((familiesShown *= 4), drawFamilies());
byId("more-samples").onclick = () => ((samplesShown *= 4), drawFamilies());
drawAll();
