/** Files to and from the service. */

import { BASE, byId, http, type Schemas } from "./client";
import { ApiError, UNREACHABLE } from "./errors";

/** Through XMLHttpRequest, since fetch tells nothing of an upload's progress. */
export function uploadFile(
  projectId: string,
  file: File,
  onProgress: (share: number) => void,
  signal: AbortSignal,
) {
  return new Promise<Schemas["ItemInfo"]>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${BASE}/projects/${projectId}/files?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new ApiError(0, UNREACHABLE));
    request.onabort = () => reject(signal.reason);
    request.onload = () =>
      request.status < 400
        ? resolve(JSON.parse(request.responseText))
        : reject(ApiError.from(request.status, request.responseText));
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

export type Download = () => Promise<{ data?: Blob; response: Response }>;

export const AS_FILE = { parseAs: "blob" } as const;

export const fileContent = (id: string) => () => http.GET("/files/{id}/content", { ...byId(id), ...AS_FILE });

/** Fetched first and then saved, so that a refusal is shown as such, and never saved as the file. */
export async function save(download: Download) {
  const { data, response } = await download();
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const link = document.createElement("a");
  link.download = decodeURIComponent(disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1] ?? "download");
  link.href = URL.createObjectURL(data ?? new Blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
