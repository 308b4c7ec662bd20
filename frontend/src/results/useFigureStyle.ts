import { useDebouncedCallback } from "@mantine/hooks";
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, http, type Schemas } from "@/api/client";
import { figureQuery, type Outline, outlineQuery, type Part } from "./queries";

type Style = Schemas["FigureStyle"];

export type Styling = ReturnType<typeof useFigureStyle>;

/** A figure's options. Each change is saved shortly after, and the answer redraws the figure. */
export function useFigureStyle(part: Part) {
  const queryClient = useQueryClient();
  const saved = useQuery(outlineQuery(part.id)).data?.figures[part.name]?.style;
  // One card may show the figures of several results in turn, each with its own options.
  const [changed, setChanged] = useState<{ id: string; style: Style }>();
  const style = changed?.id === part.id ? changed.style : (saved ?? {});
  const { mutate, error } = useMutation({
    // One at a time, so that the last change is the one that stays.
    scope: { id: `style ${part.id} ${part.name}` },
    meta: { readOnly: true, showsError: true },
    mutationFn: (body: Style) =>
      bodyOf(http.PUT("/tasks/{id}/figures/{name}/style", { params: { path: part }, body })),
    onSuccess: (figure, body) => {
      queryClient.setQueryData(figureQuery(part).queryKey, figure);
      queryClient.setQueryData<Outline>(outlineQuery(part.id).queryKey, (outline) => {
        const old = outline?.figures[part.name];
        return old && { ...outline, figures: { ...outline.figures, [part.name]: { ...old, style: body } } };
      });
    },
  });
  const saveSoon = useDebouncedCallback((next: Style) => mutate(next), { delay: 250, flushOnUnmount: true });

  function change(next: Style) {
    setChanged({ id: part.id, style: next });
    saveSoon(next);
  }
  const changeRemark = (key: string, remark: Schemas["RemarkStyle"]) =>
    change({ ...style, remarks: { ...style.remarks, [key]: { ...style.remarks?.[key], ...remark } } });
  const moveRemark = (key: string, x: number, y: number) => changeRemark(key, { shown: true, x, y });

  return { style, error, change, changeRemark, moveRemark };
}
