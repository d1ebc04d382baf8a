# Checks an assignment's marking.json, and writes it as shell: the lists `files`, `names`, `needed` and `rules`,
# and a function for each case that sets that case's variables. A case inherits whatever it does not set from the top.

def is_text: type == "string";
def is_words: type == "array" and all(is_text);
def is_whole(least): type == "number" and . == floor and . >= least and . < 1e15;
def is_rules: type == "array" and all(type == "object" and keys == ["else", "that"] and all(is_text));

def check_setting:
  .key as $key | .value
  | if $key | IN("name", "stdin", "stdout", "buttons", "expected") then is_text // "text"
    elif $key | IN("build", "options", "arguments", "outputs") then is_words // "a list of strings"
    elif $key | IN("cycles", "seconds", "megabytes") then is_whole(1) // "a positive whole number"
    elif $key | IN("marks", "status") then is_whole(0) // "a whole number"
    elif $key == "stop" then
      IN("exit", "exception", "deadlock", "cycle-limit", "stack-overflow", "abi-violation", "no-input")
      // "exit, exception, deadlock, cycle-limit, stack-overflow, abi-violation or no-input"
    elif $key == "require" then is_rules // "a list of {\"that\": ..., \"else\": ...}"
    else error("unknown setting \"\($key)\"") end
  | if . == true then empty else error("\"\($key)\" must be \(.)") end;

def defaults: {
  marks: 1, cycles: 100000000, seconds: 20, megabytes: 1024, stop: "exit", status: 0,
  options: [], arguments: [], outputs: [], require: []
};

def checked_case:
  (to_entries[] | check_setting),
  if has("name") and has("build") then . else error("each case needs \"name\" and \"build\"") end;

def expected_folder: if .expected then .expected + "/" else "" end;

# A jq program that gives two lines about a run's JSON: how it ended, and the first rule that it breaks.
def verdict:
  "\"\\(.stop) \\(.status) \\(.cycles)\", ("
  + (.require | map("if (\(.that)) | not then \(.else | gsub("\n"; " ") | tojson) else ") | add // "")
  + "\"\"" + (.require | map(" end") | add // "") + ")";

# Cases that build in the same way share a `build_number`.
def as_function($number; $builds):
  "case_\($number)() {",
  @sh "  name=\(.name) marks=\(.marks) cycles=\(.cycles) seconds=\(.seconds) megabytes=\(.megabytes)",
  @sh "  build=(\(.build)) arguments=(\(.arguments)) stdin=\(.stdin // "/dev/null")",
  @sh "  build_number=\(.build as $build | $builds | index([$build]))",
  @sh "  options=(\(.options + if .buttons then ["--buttons", .buttons] else [] end))",
  @sh "  stop=\(.stop) exit_status=\(.status) stdout=\(.stdout // "")",
  @sh "  outputs=(\(.outputs)) expected_folder=\(expected_folder) verdict=\(verdict)",
  "}";

def needed:
  "supplied/" + (.stdin, .buttons | values), "expected/" + ((.stdout | values), expected_folder + .outputs[]);

if length == 1 and (.[0] | type == "object") then .[0] else error("it must hold one JSON object") end
| if .files | is_words and length > 0 and all(contains("/") | not) then .
  else error("\"files\" must list the names of the files that a student hands in") end
| if .cases | type == "array" and length > 0 and all(type == "object") then .
  else error("\"cases\" must be a list of objects") end
| del(.files, .cases) as $common
| [.cases[] | defaults + $common + . + $overrides | checked_case] as $cases
| @sh "files=(\(.files)) names=(\($cases | map(.name))) needed=(\([$cases[] | needed]))",
  @sh "rules=(\([$cases[].require[].that] | unique))",
  ($cases | to_entries[] | .key as $number | .value | as_function($number; $cases | map(.build)))
