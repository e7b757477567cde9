# A list that jq orders as Semantic Versioning orders versions: the three numbers, then 1 for a release, or 0 and the
# parts of a pre-release. jq too puts numbers before text, and a list before a longer one that starts with it.
def semver:
  def number: "(?:0|[1-9][0-9]*)";
  def dotted(part): "\(part)(?:\\.\(part))*";
  def prerelease: dotted("(?:\(number)|[0-9]*[A-Za-z-][0-9A-Za-z-]*)");
  _text("semver")
  | if test("\\Av?\(number)(?:\\.\(number)){0,2}(?:-\(prerelease))?(?:\\+\(dotted("[0-9A-Za-z-]+")))?\\z") then .
    else error("semver: \(tojson) is not a version, such as 1.2.3, v1.2 or 1.2.3-rc.1")
    end
  | ltrimstr("v") | split("+")[0] | split("-")
  | (.[0] | split(".") | map(tonumber) + [0, 0] | .[:3])
    + if length == 1 then [1]
      else [0, (.[1:] | join("-") | split(".")[] | if _is_digits then tonumber else . end)]
      end;
