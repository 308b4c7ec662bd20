import { Anchor, Button, NativeSelect } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { UserPlus } from "lucide-react";
import { EmailInput } from "@/accounts/inputs";
import { showLink } from "@/accounts/links";
import { useAccount } from "@/accounts/session";
import { api, bodyOf, byId, http, type Schemas } from "@/api/client";
import { useProject } from "@/projects/project";
import { confirm, openForm } from "@/ui/dialogs";
import { humanise } from "@/ui/format";
import { Page, Panel } from "@/ui/Page";
import { PagedList, usePaging } from "@/ui/PagedList";
import { Nothing } from "@/ui/states";

type Member = Schemas["MemberInfo"];
type Role = Member["role"];

const ROLES = (["viewer", "editor", "owner"] satisfies Role[]).map((value) => ({
  value,
  label: humanise(value),
}));
const RIGHTS =
  "Viewers read and download. Editors also import, analyse and delete. Owners also share the project.";

export function SharingPage() {
  const { id, name, isOwner } = useProject();
  const navigate = useNavigate();
  const account = useAccount();
  const paging = usePaging();
  const members = api.useQuery("get", "/projects/{id}/members", paging.of(id), paging.options);

  async function share({ email = "", role = "" }) {
    const body = { email, role: role as Role };
    const { invitation } = await bodyOf(http.POST("/projects/{id}/members", { ...byId(id), body }));
    if (invitation) showLink("This person has no account yet", invitation);
  }
  const reshare = useMutation({ mutationFn: share });
  function changeRole(email: string, role: string) {
    if (email !== account?.email) return reshare.mutate({ email, role });
    confirm(
      { title: "Stop being an owner?", action: "Change my role", submit: () => share({ email, role }) },
      `Only another owner of “${name}” can undo this.`,
    );
  }

  const add = () =>
    openForm(
      { title: "Share the project", action: "Share", submit: share },
      <>
        <EmailInput autoComplete="off" />
        <NativeSelect name="role" label="Role" description={RIGHTS} data={ROLES} />
      </>,
    );

  function remove(member: Member) {
    const submit = () =>
      http.DELETE("/projects/{id}/members/{user_id}", { params: { path: { id, user_id: member.id } } });
    confirm(
      { title: "Remove this member?", action: "Remove", submit },
      `${member.email} will lose all access to “${name}”.`,
    );
  }

  function leave() {
    const submit = () => http.DELETE("/projects/{id}/membership", byId(id)).then(() => navigate({ to: "/" }));
    confirm(
      { title: "Leave this project?", action: "Leave", submit },
      `Only an owner of “${name}” can let you back in.`,
    );
  }

  return (
    <Page
      narrow
      title="Sharing"
      description={RIGHTS}
      actions={
        isOwner && (
          <Button leftSection={<UserPlus />} onClick={add}>
            Add a member
          </Button>
        )
      }
    >
      <PagedList
        query={members}
        paging={paging}
        columns={{
          Member: ({ email }) => email,
          Role: ({ email, role }) =>
            isOwner ? (
              <NativeSelect
                size="xs"
                w={110}
                aria-label={`Role of ${email}`}
                data={ROLES}
                value={role}
                onChange={({ target }) => changeRole(email, target.value)}
              />
            ) : (
              humanise(role)
            ),
        }}
        actions={(member) => {
          const own = member.id === account?.id;
          return (
            (own || isOwner) && (
              <Anchor component="button" size="sm" onClick={() => (own ? leave() : remove(member))}>
                {own ? "Leave" : "Remove"}
              </Anchor>
            )
          );
        }}
        empty={null}
      />
      {isOwner && <Invitations id={id} />}
    </Page>
  );
}

function Invitations({ id }: { id: string }) {
  const paging = usePaging();
  const invitations = api.useQuery("get", "/projects/{id}/invitations", paging.of(id), paging.options);
  const withdraw = api.useMutation("delete", "/projects/{id}/invitations/{invitation_id}");
  return (
    <Panel title="Open invitations">
      <PagedList
        plain
        query={invitations}
        paging={paging}
        columns={{ Invited: ({ email }) => email, Role: ({ role }) => humanise(role) }}
        actions={(invitation) => (
          <Anchor
            component="button"
            size="sm"
            onClick={() => withdraw.mutate({ params: { path: { id, invitation_id: invitation.id } } })}
          >
            Withdraw
          </Anchor>
        )}
        empty={<Nothing>None. Sharing with someone who has no account makes one.</Nothing>}
      />
    </Panel>
  );
}
