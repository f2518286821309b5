// A table of buttons: Plotly's heatmap sends no clicks, and a scatter laid over it loses some.
const MANY_CLASSES = 6;

function heading(name, scope) {
  const cell = Object.assign(document.createElement("th"), { scope, title: name });
  cell.append(Object.assign(document.createElement("span"), { textContent: name }));
  return cell;
}

export default function ({ data: { classes, counts, open }, parentElement, setTriggerValue }) {
  const table = parentElement.querySelector("table");
  table.replaceChildren();
  table.classList.toggle("many", classes.length > MANY_CLASSES);
  const corner = Object.assign(document.createElement("th"), { textContent: "Model →\nLabel ↓" });
  table.createTHead().insertRow().append(corner, ...classes.map(([, name]) => heading(name, "col")));
  const body = table.createTBody();
  classes.forEach(([label, name], y) => {
    const row = body.insertRow();
    const total = counts[y].reduce((sum, count) => sum + count);
    row.append(heading(name, "row"));
    classes.forEach(([predicted, takenFor], x) => {
      const cell = row.insertCell();
      if (!counts[y][x]) return;
      const title = `${counts[y][x]} of ${name} ${x === y ? "rightly found" : `taken for ${takenFor}`}`;
      const button = Object.assign(document.createElement("button"), {
        textContent: counts[y][x],
        className: x === y ? "right" : "",
        title,
        ariaLabel: title,
        ariaPressed: label === open[0] && predicted === open[1],
        onclick: () => setTriggerValue("cell", [label, predicted]),
      });
      button.style.setProperty("--shade", 0.15 + 0.7 * Math.sqrt(counts[y][x] / total));
      cell.append(button);
    });
  });
}
