# Whatever takes traffic for every host gives "*", which is in no domain.
def hosts:
  def or_every_host: if . == null or . == "" then "*" else . end;
  (if type == "object" then "\(_group) \(.kind)" else "" end) as $type
  | if $type == "networking.k8s.io Ingress" then
      .spec
      | (.rules | values[] | .host | or_every_host), (.tls | values[] | .hosts | values[]), (.defaultBackend | values | "*")
    elif $type == "gateway.networking.k8s.io HTTPRoute" or $type == "gateway.networking.k8s.io GRPCRoute"
      or $type == "gateway.networking.k8s.io TLSRoute"
    then .spec.hostnames | if length == 0 then "*" else .[] end
    elif $type == "gateway.networking.k8s.io Gateway" then
      .spec.listeners | values[] | select(.protocol != "TCP" and .protocol != "UDP") | .hostname | or_every_host
    else _unknown_kind("hosts"; "an Ingress, a Gateway or a route with host names")
    end;

def in_domain(domains):
  def canonical: _text("in_domain") | ascii_downcase | rtrimstr(".");
  canonical as $host
  | any(domains | _one_or_many | canonical;
      if . == "" or startswith(".") or contains("*")
      then error("in_domain: \(tojson) is not a domain; example.com covers all below it")
      else . as $domain | $host == $domain or ($host | endswith("." + $domain))
      end);
