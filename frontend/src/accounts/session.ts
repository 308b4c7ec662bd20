import { useQuery } from "@tanstack/react-query";
import { bodyOf, http } from "@/api/client";
import { hasStatus } from "@/api/errors";
import { queryClient } from "@/api/queryClient";

/** Null for someone who has not signed in. */
export const accountQuery = {
  queryKey: ["account"],
  staleTime: 60_000,
  queryFn: () =>
    bodyOf(http.GET("/account")).catch((error) => {
      if (hasStatus(error, 401)) return null;
      throw error;
    }),
};

export const useAccount = () => useQuery(accountQuery).data;

export async function signIn(email: string, password: string) {
  await http.POST("/auth/session", { body: { email, password } });
  await queryClient.fetchQuery({ ...accountQuery, staleTime: 0 });
}

/** Loads the page afresh, so that nothing of the account stays in memory. */
export async function signOut() {
  await http.DELETE("/auth/session");
  window.location.assign("/sign-in");
}
