/** Follows a relative link from one page of the manual. Undefined if it leads out of the manual. */
export function followLink(page: string, href: string): { path: string; hash: string } | undefined {
  const root = "file:///docs/";
  const { href: target, hash } = new URL(href, `${root}${page}.md`);
  if (!target.startsWith(root)) return;
  const path = target.slice(root.length, target.length - hash.length).replace(/\.md$/, "");
  return { path, hash: hash.slice(1) };
}
