<?php
// Answers every request to PHP's built-in server, and logs it.
file_put_contents(getenv('SITE_FOLDER') . '/requests.log', "{$_SERVER['REQUEST_URI']}\n", FILE_APPEND);
$_SERVER['PHP_SELF'] = '/index.php';
$_SERVER['PATH_INFO'] = '';
define('WP_USE_THEMES', true);
require __DIR__ . '/boot.php';
wp();
require ABSPATH . 'wp-includes/template-loader.php';
