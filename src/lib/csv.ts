import Papa from 'papaparse'

/** What a spreadsheet would take for a formula. A plain negative number is safe. */
const FORMULA = /^(?!-\d+(\.\d+)?$)\s*[=+\-@]|^[\t\r]/

/** Each line ends with a break. Text that a spreadsheet would run gets an apostrophe in front. */
export function csvLines(rows: unknown[][]): string {
  return rows.length > 0 ? `${Papa.unparse(rows, { escapeFormulae: FORMULA, newline: '\n' })}\n` : ''
}
