import { byId, http } from "@/api/client";
import { ItemMenu } from "@/ui/ItemMenu";
import type { Model } from "./queries";

export function ModelMenu({ model: { id, name }, leave }: { model: Model; leave?: () => Promise<void> }) {
  return (
    <ItemMenu
      noun="model"
      name={name}
      large={Boolean(leave)}
      rename={(name) => http.PATCH("/models/{id}", { ...byId(id), body: { name } })}
      remove={() => http.DELETE("/models/{id}", byId(id)).then(leave)}
      consequence="Programs that score patients with it will stop working."
    />
  );
}
