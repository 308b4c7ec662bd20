import { Progress, SimpleGrid } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { api, http } from "@/api/client";
import { AuditList } from "@/audit/AuditList";
import { ActionForm } from "@/ui/dialogs";
import { bytes } from "@/ui/format";
import { Page, Panel } from "@/ui/Page";
import { usePaging } from "@/ui/PagedList";
import { CurrentPassword, NewPassword } from "./inputs";
import { useAccount } from "./session";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const account = useAccount();
  const paging = usePaging(10);
  const events = api.useQuery("get", "/account/audit", { params: { query: paging.query } }, paging.options);
  if (!account) return null;
  const { storage_used: used, storage_quota: quota } = account;
  return (
    <Page narrow title="Account" description={account.email}>
      <Tokens />
      <Panel title="Password" description="A change signs you out everywhere else, and revokes your tokens.">
        <ActionForm
          action="Change password"
          submit={({ password = "", newPassword = "" }) =>
            http.PUT("/account/password", { body: { current_password: password, new_password: newPassword } })
          }
          onDone={() => notifications.show({ message: "Your password has been changed." })}
        >
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            <CurrentPassword label="Current password" />
            <NewPassword />
          </SimpleGrid>
        </ActionForm>
      </Panel>
      <Panel title="Storage" description={`You use ${bytes(used)} of ${bytes(quota)}.`}>
        <Progress aria-label="Storage used" value={(100 * used) / quota} />
      </Panel>
      <Panel title="Recent activity">
        <AuditList plain query={events} paging={paging} />
      </Panel>
    </Page>
  );
}
