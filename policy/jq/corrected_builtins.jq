# In jq 1.6, `all` stops and is true at the first item for which the condition gives no result, as a `select` does,
# and `any` is false if the condition is true twice. These behave as those of jq 1.7, and take fewer steps.
# The list is there because in 1.6 a `try` in the generator would swallow the `break`.
def all(generator; condition): [label $done | generator | if condition then empty else ., break $done end] == [];
def any(generator; condition): [label $done | generator | if condition then ., break $done else empty end] != [];
def all(condition): all(.[]; condition);
def any(condition): any(.[]; condition);
