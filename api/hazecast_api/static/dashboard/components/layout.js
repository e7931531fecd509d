// Cards and tables, from which the pages are built.

import { html } from "../lib/preact.js";

/** @import { Children } from "../lib/preact.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Children} cell
 * @property {"number" | "wide-screen-only"} [kind]
 */

/**
 * A white panel on the page's grid of twelve columns.
 * @param {object} props
 * @param {string} [props.title]
 * @param {string} [props.hint] A line below the title that says how to read the contents.
 * @param {number} [props.span] How many columns it takes on a wide screen. By default all.
 * @param {Children} [props.controls] They stand beside the title.
 * @param {Children} props.children
 */
export function Card({ title, hint, span, controls, children }) {
  const heading = html`
    <div>
      <div class="row spread"><h2>${title}</h2>${controls}</div>
      ${hint && html`<p class="hint">${hint}</p>`}
    </div>
  `;
  const width = span ? `span-${span}` : "";
  return html`<section class="card stack ${width}">${title && heading}${children}</section>`;
}

/**
 * A table. A row keeps its element through a refresh if its key stays the same.
 * @template Row
 * @param {{columns: Column<Row>[], rows: Row[], keyOf: (row: Row) => string}} props
 */
export function Table({ columns, rows, keyOf }) {
  /** @param {Row} row */
  const cells = (row) => columns.map((column) => html`<td class=${column.kind}>${column.cell(row)}</td>`);
  return html`
    <table>
      <thead>
        <tr>${columns.map((column) => html`<th class=${column.kind}>${column.title}</th>`)}</tr>
      </thead>
      <tbody>${rows.map((row) => html`<tr key=${keyOf(row)}>${cells(row)}</tr>`)}</tbody>
    </table>
  `;
}
