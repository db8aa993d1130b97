// The data in a batch report. See simcore/batch/stroke_report.py.

import type { Point } from "../types.js";

export interface Job {
  title: string;
  won: boolean;
  command: string;
  picture?: number;
  /** In the picture's pixels. */
  strokes: Point[][];
  /** Its place among the viewer's runs, from 1, if the page holds its run. */
  run: number | null;
}

export interface ReportData {
  jobs: Record<string, Job>;
  /** The viewer's page, if the report holds any run. */
  viewer: string | null;
}
