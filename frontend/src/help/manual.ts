/** The Markdown of docs/, bundled into the chunk of the help pages. */

const texts = import.meta.glob<string>("../../../docs/**/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});
const pictures = import.meta.glob<string>("../../../docs/**/*.{png,svg}", { import: "default", eager: true });

const withinDocs = (file: string) => file.replace(/^.*?\/docs\//, "");

export interface ManualPage {
  path: string;
  title: string;
  text: string;
  chapter: (typeof CHAPTERS)[number];
}

export const CHAPTERS = ["Using Outlive", "Methods", "Running and extending it"] as const;
const FOR_OPERATORS = /^(architecture|deployment|security|benchmarks|extending|frontend|develop)/;

export const PAGES: ManualPage[] = Object.entries(texts)
  .map(([file, text]) => {
    const path = withinDocs(file).replace(/\.md$/, "");
    const chapter = CHAPTERS[path.startsWith("methods/") ? 1 : FOR_OPERATORS.test(path) ? 2 : 0];
    return { path, title: text.match(/^# (.+)/m)?.[1]?.replaceAll("`", "") ?? path, text, chapter };
  })
  .sort(
    (a, b) => Number(b.path === "tutorial") - Number(a.path === "tutorial") || a.title.localeCompare(b.title),
  );

export const PICTURES = new Map(Object.entries(pictures).map(([file, url]) => [withinDocs(file), url]));
