import { keepPreviousData, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, byId, http, type Schemas } from "@/api/client";
import { FIXED } from "@/api/queryClient";
import { useProject } from "@/projects/project";

export type Proposal = Schemas["Proposal"];
export type Draft = Schemas["CohortRequest"];

/** What the user has said: answers to the service's reading, or to their own corrected draft. */
interface Said {
  answers: Record<string, string>;
  cohort?: Draft;
}

export type Reading = ReturnType<typeof useReading>;

/** How the files are read, checked by the service after every answer and correction. */
export function useReading(files: string[]) {
  const project = useProject();
  const queryClient = useQueryClient();
  const [said, setSaid] = useState<Said>({ answers: {} });
  const proposalQuery = (asked: Said) => ({
    ...FIXED,
    queryKey: ["proposal", files, asked],
    queryFn: () =>
      bodyOf(
        http.POST("/projects/{id}/cohort-proposals", {
          ...byId(project.id),
          body: { file_ids: files, ...asked },
        }),
      ),
  });
  const query = useQuery({ ...proposalQuery(said), placeholderData: keepPreviousData });

  return {
    query,
    answers: said.answers,
    waiting: query.data?.questions.some(({ required, answer }) => required && !answer) ?? false,
    corrected: Boolean(said.cohort),
    answer: (id: string, choice: string) => setSaid({ ...said, answers: { ...said.answers, [id]: choice } }),
    /** Rejects if the service refuses the draft, and then nothing changes. The draft already holds the answers' effects. */
    async correct(cohort: Draft) {
      await queryClient.fetchQuery(proposalQuery({ answers: {}, cohort }));
      setSaid({ answers: {}, cohort });
    },
    startOver: () => setSaid({ answers: {} }),
  };
}
