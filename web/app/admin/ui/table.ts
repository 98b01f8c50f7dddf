// A table, whose rows become cards on a phone.

import { type Child, el } from "../../core/dom";

export interface Column<Row> {
  /** Empty for a column of buttons or pictures. */
  heading: string;
  cell: (row: Row) => Child;
  numeric?: boolean;
}

export function table<Row>(label: string, columns: Column<Row>[], rows: Row[]): HTMLElement {
  const classOf = ({ numeric }: Column<Row>): string => (numeric ? "numeric" : "");
  const headings = columns.map((column) =>
    column.heading ? el("th", { scope: "col", className: classOf(column) }, column.heading) : el("td"),
  );
  const cellOf = (column: Column<Row>, row: Row): HTMLElement => {
    const cell = el("td", { className: classOf(column) }, column.cell(row));
    cell.dataset.heading = column.heading;
    return cell;
  };
  const body = rows.map((row) => el("tr", {}, ...columns.map((column) => cellOf(column, row))));
  const head = el("thead", {}, el("tr", {}, ...headings));
  return el("table", { className: "table", ariaLabel: label }, head, el("tbody", {}, ...body));
}
