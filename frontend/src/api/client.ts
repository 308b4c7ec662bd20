import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { ApiError, UNREACHABLE } from "./errors";
import type { components, paths } from "./schema";

export const BASE = "/api/v1";

export type Schemas = components["schemas"];

/** The middleware below throws every refusal as an ApiError, so that is the type of each route's errors. */
type Throwing<Operation> = Operation extends { responses: infer Responses }
  ? Omit<Operation, "responses"> & {
      responses: Pick<Responses, keyof Responses & (200 | 201 | 202 | 204)> & {
        default: { content: { "application/json": ApiError } };
      };
    }
  : Operation;

export type Routes = {
  [Path in keyof paths as Path extends `${typeof BASE}${infer Rest}` ? Rest : never]: {
    [Method in keyof paths[Path]]: Throwing<paths[Path][Method]>;
  };
};

export const http = createFetchClient<Routes>({ baseUrl: BASE });

http.use({
  async onResponse({ response }) {
    if (!response.ok) throw ApiError.from(response.status, await response.text());
  },
  onError: ({ error }) => (error instanceof TypeError ? new ApiError(0, UNREACHABLE) : undefined),
});

/** TanStack Query's hooks for each route. */
export const api = createQueryClient(http);

/** The body of an answer. A refusal has thrown by now. */
export const bodyOf = async <Data>(call: Promise<{ data?: Data }>) => (await call).data as Data;

/** Most routes take just an id. */
export const byId = (id: string) => ({ params: { path: { id } } });

/** As much of a list as one request gives, for pickers. */
export const allOf = (id: string) => ({ params: { path: { id }, query: { limit: 1000 } } });
