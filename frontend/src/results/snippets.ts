/** The request that makes a result, as a shell script and as Python. */

interface Request {
  /** Such as "https://lab.example/api/v1". */
  api: string;
  projectId: string;
  body: { analysis: string; params: unknown };
}

/** Indented JSON in which a list of plain values, such as 500 genes, takes one line. */
const indented = (value: unknown, spaces: number) =>
  JSON.stringify(value, null, spaces).replace(
    /\[\n((?: +(?:".*"|[\w.+-]+),?\n)+) *\]/g,
    (_, lines: string) => `[${lines.trim().replaceAll(/\n +/g, " ")}]`,
  );

export function curlSnippet({ api, projectId, body }: Request): string {
  const quoted = indented(body, 2).replaceAll("'", "'\\''");
  return `API=${api}
AUTH="Authorization: Bearer $OUTLIVE_TOKEN"

TASK=$(curl -sS --fail-with-body "$API/projects/${projectId}/tasks" -H "$AUTH" \\
  -H "Content-Type: application/json" -d '${quoted}' | jq -r .id)
while curl -sS "$API/tasks/$TASK?wait=30" -H "$AUTH" |
  jq -e '.status == "queued" or .status == "running"' >/dev/null; do :; done
curl -sS "$API/tasks/$TASK/result" -H "$AUTH"`;
}

const PYTHON_WORDS: Record<string, string> = { true: "True", false: "False", null: "None" };

/** JSON is Python but for three words, which must be left alone within strings. */
export const pythonLiteral = (value: unknown) =>
  indented(value, 4).replace(/"(?:[^"\\]|\\.)*"|true|false|null/g, (token) => PYTHON_WORDS[token] ?? token);

export function pythonSnippet({ api, projectId, body }: Request): string {
  return `import os

import httpx

api = httpx.Client(
    base_url="${api}",
    headers={"Authorization": f"Bearer {os.environ['OUTLIVE_TOKEN']}"},
    timeout=60,
)
request = ${pythonLiteral(body)}
task = api.post("/projects/${projectId}/tasks", json=request).raise_for_status().json()
while task["status"] in ("queued", "running"):
    task = api.get(f"/tasks/{task['id']}", params={"wait": 30}).raise_for_status().json()
result = api.get(f"/tasks/{task['id']}/result").raise_for_status().json()
print(result["headline"])`;
}
