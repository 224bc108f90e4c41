// Strings become text nodes, so nothing in a report's data is ever read as markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function saveButton(label, name, address) {
  const onclick = () => element("a", {href: address(), download: name}).click();
  return element("button", {onclick, title: `Save as ${name}`}, label);
}

function figure(item, wide, content, ...buttons) {
  return element("figure", {id: `${item.kind}-${item.id}`, className: wide ? "wide" : ""},
    element("header", {}, element("h3", {}, item.title), ...buttons),
    content,
    element("figcaption", {}, item.caption));
}

function chartFigure(chart) {
  const canvas = element("canvas", {role: "img", ariaLabel: chart.title});
  const tall = ["labelled", "bars", "histogram"].includes(chart.series[0].style) || chart.series.length > 2;
  // It takes its size from the page, so it must be there first.
  queueMicrotask(() => drawChart(canvas, chart));
  return figure(chart, chart.wide, element("div", {className: tall ? "plot tall" : "plot"}, canvas),
                saveButton("PNG", `${chart.id}.png`, () => canvas.toDataURL()));
}

function tableFigure(table) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((text, column) => {
    const cell = element(tag, {className: table.numeric[column] ? "number" : text.length > 28 ? "long" : ""}, text);
    if (table.cards && text !== "–") cell.dataset.label = table.columns[column];
    return cell;
  }));
  const body = element("tbody");
  for (const cells of table.rows) body.append(row("td", cells));
  const save = (label, ending, text) => saveButton(label, `table-${table.id}.${ending}`,
                                                   () => URL.createObjectURL(new Blob([text])));
  return figure(table, table.columns.length > 3,
    element("div", {className: "scroll", tabIndex: 0},
            element("table", {className: table.cards ? "cards" : ""},
                    element("thead", {}, row("th", table.columns)), body)),
    save("CSV", "csv", table.csv), save("Markdown", "md", table.markdown));
}

const BUILDERS = {
  chart: chartFigure,
  table: tableFigure,
  replay: (film) => figure(film, true, replayPlayer(film)),
  note: ({text}) => element("p", {className: "note"}, text),
};

const report = JSON.parse(document.getElementById("report").textContent);
document.title = `${report.title} · Poise`;
document.body.append(
  element("h1", {}, report.title),
  element("p", {className: "subtitle"}, report.subtitle),
  ...report.headlines.map((text) => element("p", {className: "headline"}, text)),
  ...report.warnings.map((text) => element("p", {className: "warning"}, text)),
  element("dl", {}, ...report.figures.map(({label, value}) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value)))),
  ...report.sections.filter(({items}) => items.length).map(({heading, items}) =>
    element("section", {}, element("h2", {}, heading),
            element("div", {className: "items"}, ...items.map((item) => BUILDERS[item.kind](item))))),
  element("footer", {}, `Made by Poise ${report.version}, and drawn with Chart.js (MIT licence).`));
