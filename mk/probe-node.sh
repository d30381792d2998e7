# shellcheck shell=sh disable=SC2154 # configure sets the options
# Node, which builds the viewer, and the npm packages that viewer/package-lock.json pins.

viewer_has_packages() {
    cmp -s viewer/package-lock.json viewer/node_modules/.installed
}

install_viewer_packages() {
    if [ "$want_node" = no ] || viewer_has_packages || ! command -v npm >/dev/null; then return 0; fi
    echo "Installing the viewer's npm packages"
    (cd viewer && npm ci --include=dev --loglevel=error && cp package-lock.json node_modules/.installed) ||
        echo "configure: npm could not install the viewer's packages" >&2
}

probe_node() {
    echo '### Node' >>"$log"
    node=
    [ "$want_node" = no ] ||
        ! logged node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)' ||
        node=$(command -v node)
    if [ -n "$node" ] && viewer_has_packages; then
        setting NODE "$node"
        summarise Node "$("$node" --version), to build the viewer"
        return
    fi
    setting NODE ''
    if [ -f viewer/dist/viewer.html ]; then
        summarise Node 'not needed: the viewer is ready-made'
    elif [ -n "$node" ]; then
        summarise Node 'lacks its npm packages: no viewer; run ./configure --install-deps'
    else
        absent Node "$want_node" 'no viewer' 'nodejs (18 or later) and npm'
    fi
}
