import { Badge, Button, Group, Menu } from "@mantine/core";
import { UserPlus } from "lucide-react";
import { EmailInput } from "@/accounts/inputs";
import { showLink } from "@/accounts/links";
import { useAccount } from "@/accounts/session";
import { api, bodyOf, byId, http, type Schemas } from "@/api/client";
import { confirm, openForm } from "@/ui/dialogs";
import { MoreMenu } from "@/ui/ItemMenu";
import { Panel } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { When } from "@/ui/When";

async function invite({ email = "" }) {
  showLink("Invitation", await bodyOf(http.POST("/admin/invitations", { body: { email } })));
}

export function Users() {
  const own = useAccount();
  const paging = usePaging(10);
  const users = api.useQuery("get", "/admin/users", { params: { query: paging.query } }, paging.options);
  const ask = () =>
    openForm(
      { title: "Invite someone", action: "Make the link", submit: invite },
      <EmailInput autoComplete="off" />,
    );
  return (
    <Panel
      title="Users"
      actions={
        <Button size="xs" variant="default" leftSection={<UserPlus />} onClick={ask}>
          Invite
        </Button>
      }
    >
      <PagedList
        plain
        query={users}
        paging={paging}
        columns={{
          Email: (user) => (
            <Group gap="xs">
              {user.email}
              {user.is_admin && <Badge>Administrator</Badge>}
              {user.disabled && <Badge color="red">Disabled</Badge>}
            </Group>
          ),
          Joined: (user) => <When at={user.created_at} />,
        }}
        actions={(user) => user.id !== own?.id && <UserMenu {...user} />}
        empty={null}
      />
    </Panel>
  );
}

function UserMenu({ id, email, is_admin, disabled }: Schemas["Account"]) {
  const reset = api.useMutation("post", "/admin/users/{id}/reset-link", {
    onSuccess: (link) => showLink("Password reset", link),
  });
  const change = api.useMutation("patch", "/admin/users/{id}");
  const disable = () =>
    confirm(
      {
        title: "Disable this account?",
        action: "Disable",
        submit: () => http.PATCH("/admin/users/{id}", { ...byId(id), body: { disabled: true } }),
      },
      `${email} is signed out, and loses their tokens and unfinished tasks. Their projects stay.`,
    );
  return (
    <MoreMenu name={email}>
      <Menu.Item onClick={() => reset.mutate(byId(id))}>Make a password reset link</Menu.Item>
      <Menu.Item onClick={() => change.mutate({ ...byId(id), body: { is_admin: !is_admin } })}>
        {is_admin ? "Make an ordinary user" : "Make an administrator"}
      </Menu.Item>
      {disabled ? (
        <Menu.Item onClick={() => change.mutate({ ...byId(id), body: { disabled: false } })}>
          Enable
        </Menu.Item>
      ) : (
        <Menu.Item onClick={disable}>Disable</Menu.Item>
      )}
    </MoreMenu>
  );
}
