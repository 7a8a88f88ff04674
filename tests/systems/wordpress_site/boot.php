<?php
// Starts Debian's WordPress where it is installed, with the test's database and the options in options.json.
$folder = getenv('SITE_FOLDER');
$options = json_decode(file_get_contents("$folder/options.json"), true);

define('ABSPATH', '/usr/share/wordpress/');
define('WP_CONTENT_DIR', '/var/lib/wordpress/wp-content');
define('WP_HOME', $options['origin'] . ($options['subfolder'] ?? ''));
define('WP_SITEURL', WP_HOME);
define('DB_HOST', "localhost:$folder/socket");
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true);
$table_prefix = 'wp_';

require ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_wp_mail', fn() => true);
add_filter('pre_option_permalink_structure', fn() => $options['permalinks'] ?? '/%year%/%postname%/');
add_filter('pre_option_template', fn() => $options['theme'] ?? 'twentytwentyone');
add_filter('pre_option_stylesheet', fn() => $options['theme'] ?? 'twentytwentyone');
add_action('init', function () {
    register_taxonomy('place', 'post', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'places']);
    register_post_type('review', ['public' => true, 'show_in_rest' => true, 'taxonomies' => ['post_tag']]);
});
if ($options['closed_api'] ?? false) {
    add_filter('rest_authentication_errors', fn() => new WP_Error('closed', 'For editors.', ['status' => 401]));
}
if (isset($options['paid_tag'])) {
    // As with many real paywalls, the pages are cut and the API is forgotten.
    add_filter('the_content', function ($content) use ($options) {
        $is_paid = is_singular() && has_tag($options['paid_tag']);
        return $is_paid ? explode('</p>', $content)[0] . '</p><p>Subscribe to read the rest.</p>' : $content;
    }, 99);
}

require ABSPATH . 'wp-settings.php';
