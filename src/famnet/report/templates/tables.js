// Searching and sorting. Only some rows are in the page at a time, and cells are set as text.
for (const box of document.querySelectorAll(".searchable")) {
  const rows = JSON.parse(box.querySelector("script").textContent);
  const [search, status, body, more] = ["input", "small", "tbody", ".more"].map((s) => box.querySelector(s));
  const headings = [...box.querySelectorAll("th")];
  let shown = 15;

  const draw = () => {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter((row) => row.some((v) => typeof v === "string" && v.toLowerCase().includes(wanted)));
    body.replaceChildren();
    for (const row of found.slice(0, shown)) {
      const line = body.insertRow();
      for (const value of row) {
        const cell = line.insertCell();
        cell.textContent = value ?? "";
        cell.className = typeof value === "string" ? "text" : "";
      }
    }
    status.textContent = `${Math.min(shown, found.length)} of ${found.length}`;
    more.hidden = shown >= found.length;
  };

  headings.forEach((heading, column) => {
    heading.className = typeof rows[0][column] === "string" ? "text" : "";
    heading.onclick = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
      rows.sort((a, b) => (a[column] === null) - (b[column] === null) || sign * order(a[column], b[column]));
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      draw();
    };
  });
  search.oninput = draw;
  more.onclick = () => ((shown *= 4), draw());
  draw();
}
