// The shapes of the service's answers, and of what the modules hand to each other. Only `tsc` reads this.

/** A state, an edge or a row of a table. Each analysis adds properties of its own. */
// biome-ignore lint/suspicious/noExplicitAny: the properties depend on which analyses have run.
export type Row = Record<string, any>;

/** What `html` accepts as content. Strings become text, and what is false or missing is skipped. */
export type Child = Node | string | number | false | null | undefined | Child[];

/** The view that the address holds. */
export type Address = Record<string, string | undefined>;

export type Point = [x: number, y: number];

export interface Access {
  role: string;
  min_actors: number;
  /** Whether this is `pathloom app`, which takes files and withholds nothing. */
  app?: boolean;
  /** The one dataset, and the one course, to which a token may be limited. */
  dataset?: string | null;
  course?: string | null;
}

/** A network, comparison or model as `api/networks` lists it. */
export interface Summary extends Row {
  name: string;
  kind: "Network" | "Comparison" | "Model";
  filter: string[];
  stale?: boolean;
  withheld?: string;
}

/** Where `api/outline` places a network, comparison or model. */
export interface Placing {
  name: string;
  title: string;
  /** What sets it apart from the others of its course, or of its split. */
  label: string;
  course: string | null;
  course_name: string | null;
  /** Whether it is all of its course, and no period or group of it. */
  whole: boolean;
  /** The two networks that a comparison is between. */
  sides: string[] | null;
}

export type Entry = Summary & Placing;

export interface Graph extends Summary {
  states: Row[];
  edges: Row[];
  short_names: Record<string, string>;
  colors: Record<string, string>;
  runs: Record<string, Row>;
}

/** One network as it is drawn. */
export interface Pane extends Graph {
  title: string;
  /** For a difference: what a positive and a negative edge mean. */
  signs?: [string, string];
  /** The names that `_a` and `_b` stand for. */
  groups?: [string, string];
}

/** How the panes are drawn: the user's choices, with sensible ones where they made none. */
export interface Look {
  size: string;
  colour: string;
  width: string;
  only: string;
  labels: string;
  states: number;
  least: number;
  zoom: number;
  /** The states that were moved, in a plane in which the circle has radius 1 and y points up. */
  places: Map<string, Point>;
  /** Nothing, a state, or the two ends of an edge. */
  picked: string[];
}

/** A state on the canvas, in pixels. */
export interface Disc {
  name: string;
  text: string;
  centre: Point;
  outwards: Point;
  radius: number;
  /** How far from its centre its label begins. */
  clearance: number;
}

export interface Job {
  id: string;
  job: string;
  dataset: string;
  schedule: string | null;
  status: string;
  submitted: string;
  ended: string | null;
  cancelling: boolean;
  error: string | null;
  progress: { description: string; done: number; total: number | null } | null;
}

export interface Field {
  name: string;
  title: string;
  description: string;
  type: "text" | "number" | "integer" | "boolean" | "choice" | "list" | "map";
  default: unknown;
  required: boolean;
  choices: { value: string; label: string }[] | null;
  /** Whether values other than the choices may be typed. */
  open: boolean;
}

export interface Analysis {
  name: string;
  title: string;
  summary: string;
  topic: string;
  options: Field[];
}

export interface Question {
  id: string;
  text: string;
  about: string;
  job: string;
  options: Row;
  ask: string[];
  also: string[];
  why_not: string | null;
}

export interface Offers {
  questions: Question[];
  analyses: Analysis[];
}

/** What an analysis is to run on. */
export interface Subject {
  dataset: string;
  network?: string;
  beside?: string;
  /** The same in words. */
  title: string;
  besideTitle?: string;
}

/** An analysis that this tab has started. */
export interface Asked {
  /** The same for two requests that are alike. */
  key: string;
  title: string;
  subject?: Subject;
  /** Whether the page stays as it is when the job ends. */
  stay: boolean;
  ended: boolean;
}

export interface Table {
  title: string;
  columns: string[];
  rows: unknown[][];
  /** How many rows there are, if the service sent only the first. */
  total?: number;
}

/** What a report says first of a result, and how far to trust it. */
export interface Finding {
  text: string;
  trust: string;
}

export interface Answer {
  id: string;
  job: string;
  title: string;
  network: string | null;
  networks: string[];
  sentence: string | null;
  findings: Finding[];
  notes: string[];
  figure: object | null;
  tables: Table[];
}

/** A figure that the service drew. */
export interface Figure {
  /** What names it to `api/figure`, with the options that it was drawn with. */
  request: Row;
  fields: Field[];
  svg?: string;
  refusal?: string;
}

/** What the service holds now. */
export interface Listing {
  datasets: string[];
  /** The dataset that was asked for, which may not exist. */
  dataset?: string;
  entries: Entry[];
  leftOut: number;
  jobs: Job[];
  /** Changes whenever the dataset's results may have. */
  version: string;
}

/** What the address asks for, as the service answered it. */
export interface Scene extends Listing {
  access: Access;
  tab: string;
  panel: string;
  /** Only while the Ask panel is shown, to someone who may ask. */
  offers?: Offers;
  tabs: Record<string, string>;
  chosen?: Entry;
  beside?: Entry;
  /** A stored comparison of `chosen` and `beside`. */
  comparison?: Entry;
  weeks: Row[];
  week?: Row;
  alerts: Row[];
  panes: Pane[];
  answer?: Answer;
  figure?: Figure;
  /** Why what the address names cannot be shown. */
  missing?: string;
}
