from covegraph.claims.record import Claim, ClaimStep
from covegraph.claims.screening import check_screening, screen
from covegraph.extend import Flow, Lineage, Step, node_kind


@node_kind("screen")
class Screen(ClaimStep):
    """Release each claim's `question` to blind branches. A faulty one is planned once more."""

    model: str | None = None
    """`drafter`, `verifier`, or a model's name such as `tgi:URL`."""

    def check(self, flow: Flow) -> Lineage:
        claims = super().check(flow)
        check_screening(flow, claims)
        return claims.plus({"question": Lineage()})

    async def revise(self, step: Step, claims: list[Claim]) -> list[Claim]:
        return await screen(step, claims, self.model)
