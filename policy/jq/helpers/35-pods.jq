# A policy with `workloads` gets these anew, on top of its own podtemplate.

def podspec: podtemplate | .spec;

def _items: if . == null then empty else .[] end;

def _containers: (.containers, .initContainers, .ephemeralContainers) | _items;

def _images: (_containers | .image), (.volumes | _items | .image | if . == null then empty else .reference end);

def containers: podspec | _containers;

def images: podspec | _images;
