# For reach.cpp, and never run: not what these builtins do, but what they read and pass on.
# Any other builtin reads the whole of its input and of what its arguments give.
def empty: []; def not: []; def type: [];
def values: .; def objects: .; def arrays: .; def strings: .;
def select(f): f as $_ | .;
def first(f): f;
def isempty(f): f | not;
def map(f): [.[] | f];
def all(generator; f): generator | f | not; def all(f): all(.[]; f);
def any(generator; f): generator | f | not; def any(f): any(.[]; f);
def length: .[] | not;
def has(key): .[key] | not;
def error(message): [message];
def path(f): [f];
