import type { components } from "./schema";

type Problem = components["schemas"]["ProblemDocument"];

export const UNREACHABLE = "The server is not answering. Check that it runs, and try again.";

export class ApiError extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    message: string,
    readonly fields: NonNullable<Problem["errors"]> = [],
  ) {
    super(message);
  }

  /** A proxy in between may answer with something that is no problem document. */
  static from(status: number, body: string): ApiError {
    try {
      const { detail, errors }: Problem = JSON.parse(body);
      if (typeof detail === "string") return new ApiError(status, detail, errors);
    } catch {}
    return new ApiError(status, status >= 500 ? UNREACHABLE : `The request was refused (${status}).`);
  }
}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;
