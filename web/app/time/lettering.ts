// What is written on a frame of an animation: its date, any legend, and a footer with the place and the credit.

import { legendHeading, type ShownLegend } from "../colours/legends";
import { FONT } from "../map/palette";
import type { DatedFrame, Storyboard } from "./frames";

type Context = CanvasRenderingContext2D;

const INK = "#1f1c19";
const PAPER = "#ffffff";
const DATE_FONT = `650 26px ${FONT}`;
const TITLE_FONT = `620 14px ${FONT}`;
const SMALL_FONT = `400 12px ${FONT}`;

// In pixels.
const MARGIN = 12;
const LINE = 18;
const DATE_HEIGHT = 42;
const RAMP_WIDTH = 200;
const RAMP_HEIGHT = 12;

function write(
  context: Context,
  text: string,
  font: string,
  x: number,
  y: number,
  align: CanvasTextAlign = "left",
): void {
  context.font = font;
  context.textAlign = align;
  context.textBaseline = "middle";
  context.fillStyle = INK;
  context.fillText(text, x, y, context.canvas.width - 2 * MARGIN);
}

function plate(context: Context, x: number, y: number, width: number, height: number): void {
  context.fillStyle = PAPER;
  context.beginPath();
  context.roundRect(x, y, width, height, 8);
  context.fill();
}

/** A credit is never cut short, so a long one takes several lines. */
function creditLines(context: Context, credit: string, width: number): string[] {
  context.font = SMALL_FONT;
  const lines: string[] = [];
  for (const word of credit.split(" ").filter(Boolean)) {
    const longer = `${lines.at(-1) ?? ""} ${word}`;
    const fits = lines.length > 0 && context.measureText(longer).width <= width - 2 * MARGIN;
    if (fits) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** Enough for the title and the longest credit. */
export function footerHeight(context: Context, { dates, width }: Storyboard): number {
  const lineCounts = dates.map(({ credit }) => creditLines(context, credit, width).length);
  return MARGIN + LINE * (1 + Math.max(...lineCounts));
}

function drawDate(context: Context, date: string): void {
  context.font = DATE_FONT;
  plate(context, MARGIN, MARGIN, context.measureText(date).width + 2 * MARGIN, DATE_HEIGHT);
  write(context, date, DATE_FONT, 2 * MARGIN, MARGIN + DATE_HEIGHT / 2 + 1);
}

/** In the picture's bottom right corner. */
function drawLegend(context: Context, legend: ShownLegend, { width, height }: Storyboard): void {
  const plateHeight = 2 * LINE + RAMP_HEIGHT + MARGIN;
  const left = width - RAMP_WIDTH - 2 * MARGIN;
  const top = height - plateHeight - MARGIN;
  const rampTop = top + MARGIN / 2 + LINE;
  plate(context, left - MARGIN, top, RAMP_WIDTH + 2 * MARGIN, plateHeight);
  write(context, legendHeading(legend), SMALL_FONT, left, rampTop - LINE / 2);

  const ramp = context.createLinearGradient(left, 0, left + RAMP_WIDTH, 0);
  for (const [index, colour] of legend.colours.entries())
    ramp.addColorStop(index / (legend.colours.length - 1), colour);
  context.fillStyle = ramp;
  context.fillRect(left, rampTop, RAMP_WIDTH, RAMP_HEIGHT);

  const labelsAt = rampTop + RAMP_HEIGHT + LINE / 2 + 1;
  write(context, legend.labels.at(0) ?? "", SMALL_FONT, left, labelsAt);
  write(context, legend.labels.at(-1) ?? "", SMALL_FONT, left + RAMP_WIDTH, labelsAt, "right");
}

function drawFooter(context: Context, { title, width, height }: Storyboard, credit: string): void {
  context.fillStyle = PAPER;
  context.fillRect(0, height, width, context.canvas.height - height);
  const firstLine = height + (MARGIN + LINE) / 2;
  write(context, title, TITLE_FONT, MARGIN, firstLine);
  for (const [index, line] of creditLines(context, credit, width).entries()) {
    write(context, line, SMALL_FONT, MARGIN, firstLine + LINE * (index + 1));
  }
}

export function letter(context: Context, board: Storyboard, { date, credit }: DatedFrame): void {
  drawDate(context, date);
  if (board.legend) drawLegend(context, board.legend, board);
  drawFooter(context, board, credit);
}
