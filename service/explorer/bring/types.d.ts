// The shapes of the answers of `api/app/`, and of what these screens hand to each other.

import type { Child, Field, Row } from "../types.js";

export interface Offer {
  kinds: { name: string; title: string }[];
  max_bytes: number;
  /** The limit in words, and what to do with a larger file. */
  limit: string;
  too_large: string;
}

/** A reader's error or note. An answer sets options, and any other answer can be given in the fields. */
export interface Doubt {
  question: string | null;
  text: string;
  answers: { label: string; options: Row }[];
  fields: Field[];
}

export interface RawEvents {
  rows: { event: string; label: string; state: string; count: number }[];
  /** How many rarer events there are. */
  unlisted: number;
  has_network: boolean;
}

/** The state of each raw event, as `api/app/first-network` takes it. */
export interface Grouping {
  states: [event: string, state: string][];
  drop_others: boolean;
}

export interface Preview {
  head: { file: string; columns: string[]; roles: string[]; rows: string[][]; n_columns: number } | null;
  doubt: Doubt | null;
  notes: Doubt[];
  facts: string[];
  fields: Field[];
  more_fields: Field[];
  states: RawEvents | null;
}

/** What came of a load, or of building the first network. */
export interface Outcome {
  dataset: string;
  sentence?: string;
  notes?: string[];
  doubt?: Doubt;
  network?: string | null;
  /** The kind of table that holds this dataset's grades, if it can have any. */
  grades_kind?: string;
}

/** Files that have been uploaded, and where they are to go. */
export interface Batch {
  dataset: string;
  kind: string;
  uploads: string[];
  names: string[];
}

/** One visit to these screens. */
export interface Visit {
  offer: Offer;
  datasets: string[];
  /** Show a screen, and move the focus to its heading. */
  show(title: string, ...content: Child[]): void;
  /** Go to the first screen, with what went wrong, if anything. */
  start(dataset?: string, problem?: string): void;
  done(view: { dataset?: string; network?: string }): void;
}
