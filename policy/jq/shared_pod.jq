# podspec, containers and images of the request's object, worked out once for all of a batch's rules. $__pod is what
# __pod gave, or null: if that failed, or if the rule takes paths, which a kept value has lost.
def __pod: try [., (podspec | [.], [_containers], [_images])] catch null;

# libjq compares a value with itself by its address.
def __podspec: podspec;
def __containers: containers;
def __images: images;
def podspec: if $__pod and . == $__pod[0] then $__pod[1][] else __podspec end;
def containers: if $__pod and . == $__pod[0] then $__pod[2][] else __containers end;
def images: if $__pod and . == $__pod[0] then $__pod[3][] else __images end;
