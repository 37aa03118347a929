import { testFinding } from "./flows/finding.ts";
import { testTurns } from "./flows/turns.ts";
import { desktop, useRig } from "./support/rig.ts";
import { exhaustive } from "./support/user.ts";

const rig = useRig();
if (exhaustive) testTurns(rig, desktop);
testFinding(rig, desktop);
